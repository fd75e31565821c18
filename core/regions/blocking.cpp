#include "core/regions/blocking.h"

#include "core/loader/callers.h"
#include "core/regions/team_member.h"

namespace likwid_auto::core {
namespace {

/// Unwinding takes microseconds, so only a wait this long is booked under its callers. They show the program's own line
/// where the call comes from a wrapper that was not inlined.
constexpr std::uint64_t worth_unwinding_us = 200;

/// An OpenMP runtime sleeps in these calls during waits that we know of already.
bool is_runtimes_own(const Thread& thread, const void* caller) noexcept {
    if (thread.activity != Activity::work || (thread.origin == ThreadOrigin::runtime && !in_team(thread))) return true;
    return is_runtime_or_ours(find_module_without_lock(caller));
}

const Context* context_of_wait(const Thread& thread) noexcept {
    if (thread.row_set == nullptr || thread.process->pauses.load(std::memory_order_relaxed) != 0) return nullptr;
    if (in_team(thread)) return thread.member->scope.context;
    return thread.life.scope.context != nullptr ? thread.life.scope.context : thread.process->program;
}

void change_concurrency(const Thread& thread, std::int64_t direction, std::uint64_t now) noexcept {
    if (thread.origin == ThreadOrigin::runtime) return;
    const bool for_lock = construct_kinds[thread.blocking.kind].wait == Activity::lock;
    const std::int64_t step = (for_lock ? Concurrency::lock_waiter : 0) - concurrency_of(thread);
    thread.process->record.header().concurrency.change(direction * step, now);
}

[[gnu::noinline]] ConstructRow* row_under_callers(Thread& thread) noexcept {
    const Blocking& wait = thread.blocking;
    const auto here = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
    if (here < thread.roomy_stack_low || here > thread.roomy_stack_high) return wait.row;
    std::array<const void*, max_construct_frames> frames{};
    const auto callers = capture_callers_without_lock(frames);
    if (callers.empty() || callers[0] != wait.caller) return wait.row;
    ConstructRow* row = thread.construct_row({.address = wait.caller, .kind = wait.kind}, *wait.context, callers);
    return row != nullptr ? row : wait.row;
}

void end_wait(Thread& thread) noexcept {
    Blocking& wait = thread.blocking;
    const std::uint64_t since = wait.since.get();
    if (since == 0) return;
    const std::uint64_t now = ticks();
    const std::uint64_t length = elapsed(since, now);
    wait.since.set(0);
    change_concurrency(thread, -1, now);
    thread.life.waits[construct_kinds[wait.kind].wait].add(length);
    thread.wait_site = 0;
    switch_activity(thread, Activity::work);
    if (wait.row == nullptr) return;
    wait.row->waiting_since.set(0);
    const bool is_long = length > worth_unwinding_us * thread.process->ticks_per_microsecond;
    ConstructRow* row = is_long ? row_under_callers(thread) : wait.row;
    row->calls.add(1);
    row->wait.add(length);
}

}  // namespace

void begin_blocking(ConstructKind kind, const void* caller) noexcept {
    with_known_thread([&](Thread& thread) {
        end_wait(thread);  // A signal handler waits in the middle of a wait.
        if (is_runtimes_own(thread, caller)) return;
        Blocking& wait = thread.blocking;
        wait.kind.store(kind, std::memory_order_relaxed);
        wait.caller = caller;
        wait.context = context_of_wait(thread);
        wait.row =
            wait.context == nullptr ? nullptr : thread.construct_row({.address = caller, .kind = kind}, *wait.context);
        thread.wait_site = wait.row == nullptr ? 0 : wait.row->construct;
        switch_activity(thread, construct_kinds[kind].wait);
        const std::uint64_t now = ticks();
        change_concurrency(thread, 1, now);
        wait.since.set(now);
        if (wait.row != nullptr) wait.row->waiting_since.set(now);
    });
}

void end_blocking() noexcept { with_known_thread(end_wait); }

PerActivity<std::uint64_t> blocked_ticks(const Thread& thread, std::uint64_t now) noexcept {
    PerActivity<std::uint64_t> waits{};
    for (const ActivityInfo& activity : wait_activities) waits[activity.id] = thread.life.waits[activity.id].get();
    if (const std::uint64_t since = thread.blocking.since.get())
        waits[construct_kinds[thread.blocking.kind].wait] += elapsed(since, now);
    if (const std::uint64_t since = thread.mpi.since.get()) waits[Activity::mpi] += elapsed(since, now);
    return waits;
}

}  // namespace likwid_auto::core
