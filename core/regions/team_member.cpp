#include "core/regions/team_member.h"

#include "core/regions/pinning.h"
#include "core/regions/thread_life.h"

namespace likwid_auto::core {
namespace {

void take_place(Thread& thread, const Launch& launch, std::uint32_t number) noexcept {
    if (launch.place == Launch::Place::hidden) return;
    if (launch.place != Launch::Place::nested) {
        pin_to_entry(*thread.process, number);
    } else if (number != 0) {
        pin_to_whole_list(*thread.process);
    }
}

/// Only the main thread's teams lend their numbers to markers: other teams would clash with them.
bool have_ledger(Thread& thread, const Launch& launch, std::uint32_t number) noexcept {
    if (thread.origin != ThreadOrigin::runtime) return true;
    const std::uint32_t wanted = launch.place == Launch::Place::under_main ? number : 0;
    const Ledger* ledger = thread.ledger;
    if (ledger != nullptr && (wanted == 0 || thread.open_markers != nullptr)) return true;
    if (ledger != nullptr && !ledger->by_creation && ledger->number == wanted) return true;
    return choose_ledger(thread, wanted);
}

void report_arrival(Launch& launch, std::uint64_t now) noexcept {
    if (launch.join_weight == 0) return;
    std::uint64_t latest = launch.last_arrival.load(std::memory_order_relaxed);
    while (latest < now && !launch.last_arrival.compare_exchange_weak(latest, now, std::memory_order_relaxed)) {
    }
}

void resume(Thread& thread, Member& member, std::uint32_t weight) noexcept {
    member.running = true;
    member.activity = Activity::work;
    if (member.slot == nullptr) return;
    thread.open_scope(member.scope);
    member.meter.start(thread.instruments, member.slot->group, weight);
}

/// Commits what the member has done since resume(): its part of the call, or a task at the closing barrier.
void suspend(Thread& thread, Member& member, bool is_call) noexcept {
    const Activity last = member.activity;
    member.running = false;
    member.activity = Activity::barrier;
    if (member.slot == nullptr) return;
    Meter& meter = member.meter;
    meter.lap(thread.instruments, last);
    ThreadTotals& totals = meter.totals();
    totals.span = is_call ? elapsed(member.launch_start, meter.mark()) : totals.work + totals.barrier + totals.lock;
    totals.last_span = member.span += totals.span;
    meter.commit(*member.slot->row, is_call ? 1 : 0);
    if (member.launch->interest >= Interest::team) [[unlikely]]
        leave_share(*member.launch, member, is_call);
    report_arrival(*member.launch, meter.mark());
    thread.close_scope(member.scope);
}

template <typename Step>
[[gnu::always_inline]] inline void with_member(Step&& step) noexcept {
    Thread* thread = known_thread();
    if (thread != nullptr && thread->member != nullptr) bookkeep([&] { step(*thread, *thread->member); });
}

}  // namespace

void abandon_teams(Thread& thread) noexcept {
    for (Member* member = thread.member; member != nullptr; member = member->outer) {
        if (member->running && member->slot != nullptr) thread.close_scope(member->scope);
        member->running = false;
    }
    thread.member = nullptr;
    thread.launch = nullptr;
    thread.unrecorded_launches = 0;
}

void enter_team(Launch& launch, std::uint32_t number, std::uint32_t team_size) noexcept {
    with_thread([&](Thread& thread) {
        // A worker is never told in time that its last team has ended, so it finds out here.
        if (number != 0) abandon_teams(thread);
        if (launch.process != thread.process || !have_ledger(thread, launch, number)) return;
        take_place(thread, launch, number);
        Member* member = next_deeper(thread.member, thread.first_member, [&](Member& made) {
            made.scope.meter = &made.meter;
            return made.meter.reserve(thread.instruments);
        });
        if (member == nullptr) return thread.process->report_no_room();
        thread.member = member;
        if (number == 0) launch.primary = member;

        member->launch = &launch;
        member->launch_start = launch.start;
        member->span = 0;
        member->number = number;
        member->team_size = team_size;
        member->arrived = member->ran_late_tasks = false;
        member->shares_cpus = team_size > 1 || launch.place == Launch::Place::nested;
        member->scope.context = launch.context;
        member->slot =
            launch.context == nullptr ? nullptr : thread.row_slot(launch.context, launch.group, number, team_size);
        if (member->slot != nullptr && number == 0) member->slot->row->open.store(1, std::memory_order_relaxed);
        std::uint32_t weight = member->slot == nullptr ? 0 : member->slot->governor.weight(launch.index);
        if (launch.interest >= Interest::team) [[unlikely]] {
            expect_share(launch, number);
            if (launch.interest == Interest::events) weight = 1;
        }
        resume(thread, *member, weight);
    });
}

void arrive(Thread& thread, Member& member) noexcept {
    if (member.arrived) return;
    member.arrived = true;
    suspend(thread, member, true);
    const Process& process = *thread.process;
    if (member.slot == nullptr || member.meter.weight() == 0 || process.plan.exact) return;
    const std::uint64_t negligible = process.ticks_per_microsecond / 8;
    member.slot->governor.observe(member.span, member.meter.reading_ticks(), negligible);
}

void arrive() noexcept {
    with_member([](Thread& thread, Member& member) { arrive(thread, member); });
}

const Launch* current_launch() noexcept {
    const Thread* thread = known_thread();
    return thread == nullptr || thread->member == nullptr || thread->member->arrived ? nullptr : thread->member->launch;
}

void prefetch_next_launch() noexcept {
    const Thread* thread = known_thread();
    if (thread != nullptr && thread->member != nullptr && thread->member->number != 0)
        __builtin_prefetch(thread->member->launch);
}

bool in_team(const Thread& thread) noexcept { return thread.member != nullptr && thread.member->running; }

Activity switch_activity(Activity next) noexcept {
    Activity before = Activity::work;
    with_member([&](Thread& thread, Member& member) {
        before = member.activity;
        if (next == before) return;
        if (member.arrived && next == Activity::barrier) {
            suspend(thread, member, false);
        } else if (!member.running) {
            member.ran_late_tasks = true;
            resume(thread, member, member.meter.weight());
            member.activity = next;
        } else {
            if (member.slot != nullptr) member.meter.lap(thread.instruments, before);
            member.activity = next;
        }
    });
    return before;
}

void lock_requested() noexcept {
    with_member([](Thread& thread, Member& member) {
        if (member.running && member.slot != nullptr) member.meter.lap(thread.instruments, member.activity);
    });
}

void lock_acquired() noexcept {
    with_member([](Thread& thread, Member& member) {
        if (member.running && member.slot != nullptr) member.meter.lap(thread.instruments, Activity::lock);
    });
}

}  // namespace likwid_auto::core
