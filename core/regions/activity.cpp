#include "core/regions/activity.h"

#include <tuple>

#include "core/regions/thinning.h"

namespace likwid_auto::core {
namespace {

/// OpenMP's constructs have rows only inside a region that is measured.
Member* measured_member(const Thread& thread) noexcept {
    return thread.member != nullptr && thread.member->slot != nullptr ? thread.member : nullptr;
}

void book_task(Thread& thread, Activity spent, std::uint64_t now) noexcept {
    const std::uint64_t since = std::exchange(thread.task.since, now);
    if (const ConstructSlot* site = thread.task.site)
        (spent == Activity::work ? site->row->time : site->row->wait).add(elapsed(since, now));
}

/// Returns whether the thread's meter has just read the clock.
[[gnu::always_inline]] inline bool change_activity(Thread& thread, Activity next) noexcept {
    const Activity before = thread.activity;
    if (thread.member != nullptr && thread.member->arrived) [[unlikely]] {
        switch_after_arrival(thread, *thread.member, next);
        return thread.activity != before;
    }
    if (next == before) return false;
    thread.lap(before);
    thread.activity = next;
    thread.log_state(thread.time_of_lap());
    return true;
}

[[gnu::always_inline]] inline ConstructSlot* task_slot(Thread& thread, TaskSite site) noexcept {
    const Member* member = measured_member(thread);
    if (member == nullptr || site.address == nullptr) return nullptr;
    if (ConstructSlot* known = thread.thinned != nullptr ? counted::site_at(thread, site.address) : nullptr)
        return known;
    ConstructSlot* task = thread.construct_slot(
        {.address = site.address, .kind = ConstructKind::task, .anchor = site.anchor}, *member->scope.context);
    if (thread.thinned != nullptr) thread.lap_state.place_of(site.address) = {site.address, task};
    return task;
}

[[gnu::noinline]] void run_task_in_full(Thread& thread, ConstructSlot* task, Activity next) noexcept {
    const Activity before = thread.activity;
    const bool lapped = change_activity(thread, next);
    if (const Member* member = measured_member(thread)) {
        book_task(thread, before, lapped ? member->meter.mark() : ticks());
        thread.trace_event(thread.task.since, TraceKind::task,
                           member->running ? thread.context() : member->scope.context, thread.activity,
                           task == nullptr ? 0 : task->row->construct);
    }
    thread.task.site = task;
}

[[gnu::always_inline]] inline Displaced run_task(Thread& thread, ConstructSlot* task, Activity next) noexcept {
    const Displaced displaced{thread.task.site, thread.activity};
    if (ignores_waits(thread)) return displaced;
    Member* thinned = thinned_member(thread);
    if (thinned == nullptr || !change_thinly(thread, *thinned, task, next)) run_task_in_full(thread, task, next);
    return displaced;
}

/// Returns the number of the lock's construct, or 0.
[[gnu::always_inline]] inline std::uint32_t end_lock_wait(Thread& thread, LockCall call) noexcept {
    const Member* member = measured_member(thread);
    if (member == nullptr || !member->running) {
        thread.lap(Activity::lock);
        return 0;
    }
    if (ThinningState* state = member->slot->thinning)
        std::ignore = state->governor.count(1);  // The next change decides.
    const std::uint64_t began = member->meter.mark();
    thread.lap(Activity::lock);
    if (thread.task.site != nullptr) [[unlikely]]
        book_task(thread, Activity::lock, member->meter.mark());
    ConstructRow* row = thread.construct_row({.address = call.caller, .kind = call.kind}, *member->scope.context);
    if (row == nullptr) return 0;
    row->calls.add(call.acquires ? 1 : 0);
    row->wait.add(elapsed(began, member->meter.mark()));
    return row->construct;
}

[[gnu::noinline]] void end_certain_wait(Thread& thread, LockCall call, Activity next) noexcept {
    // A signal handler may have ended the thinned lap in which the wait began. The call still counts.
    if (thread.activity != Activity::lock && !(thread.member != nullptr && thread.member->is_measuring())) return;
    const std::uint32_t construct = end_lock_wait(thread, call);
    thread.activity = next;
    thread.log_state(thread.time_of_lap(), TraceKind::lock_wait, construct);
}

[[gnu::noinline]] void begin_possible_wait(Thread& thread) noexcept {
    thread.lap(thread.activity);
    thread.log_lock_request(thread.time_of_lap());
    if (thread.task.site != nullptr) [[unlikely]]
        book_task(thread, thread.activity, thread.member->meter.mark());
}

[[gnu::noinline]] void end_possible_wait(Thread& thread, LockCall call) noexcept {
    const std::uint32_t construct = end_lock_wait(thread, call);
    thread.clock.confirm_lock_request();
    thread.log_state(thread.time_of_lap(), TraceKind::lock_wait, construct);
}

[[gnu::always_inline]] inline bool is_thinned_request(Thread& thread, LockCall call) noexcept {
    Member* thinned = thinned_member(thread);
    return thinned != nullptr && request_lock_thinly(thread, *thinned, call);
}

[[gnu::always_inline]] inline bool is_thinned_acquisition(Thread& thread, LockCall call) noexcept {
    return thread.thinned != nullptr && acquire_lock_thinly(thread, call.acquires);
}

}  // namespace

[[gnu::noinline]] Activity switch_activity(Thread& thread, Activity next) noexcept {
    end_thinned_lap(thread);
    const Activity before = thread.activity;
    if (change_activity(thread, next) && thread.task.site != nullptr) [[unlikely]]
        book_task(thread, before, thread.member->meter.mark());
    return before;
}

namespace measured {

Activity switch_activity(Activity next) noexcept {
    Activity before = Activity::work;
    with_known_thread([&](Thread& thread) {
        before = thread.activity;
        if (ignores_waits(thread)) return;
        Member* thinned = next <= Activity::closing ? thinned_member(thread) : nullptr;
        if (thinned == nullptr || !change_thinly(thread, *thinned, thread.task.site, next))
            core::switch_activity(thread, next);
    });
    return before;
}

Activity await_lock(LockCall call) noexcept {
    Activity before = Activity::work;
    with_known_thread([&](Thread& thread) {
        if (!is_thinned_request(thread, call) && !ignores_waits(thread))
            before = core::switch_activity(thread, Activity::lock);
    });
    return before;
}

void lock_acquired(LockCall call, Activity next) noexcept {
    with_known_thread([&](Thread& thread) {
        if (!is_thinned_acquisition(thread, call)) end_certain_wait(thread, call, next);
    });
}

void lock_requested(LockCall call) noexcept {
    with_known_thread([&](Thread& thread) {
        if (!is_thinned_request(thread, call) && !ignores_waits(thread)) begin_possible_wait(thread);
    });
}

void requested_lock_acquired(LockCall call) noexcept {
    with_known_thread([&](Thread& thread) {
        if (!is_thinned_acquisition(thread, call) && !ignores_waits(thread)) end_possible_wait(thread, call);
    });
}

Displaced begin_task(TaskSite site) noexcept {
    Displaced displaced;
    with_known_thread([&](Thread& thread) {
        ConstructSlot* task = task_slot(thread, site);
        if (task != nullptr) task->row->calls.add(1);
        displaced = run_task(thread, task, Activity::work);
    });
    return displaced;
}

void end_task(Displaced displaced) noexcept {
    // A task that has forked ends in the child too, which has no such row.
    with_known_thread([&](Thread& thread) {
        run_task(thread, measured_member(thread) == nullptr ? nullptr : displaced.task, displaced.activity);
    });
}

void count_task(TaskSite site) noexcept {
    with_known_thread([&](Thread& thread) {
        if (const ConstructSlot* task = task_slot(thread, site)) task->row->calls.add(1);
    });
}

Activity switch_task(TaskSite site, Activity next) noexcept {
    Activity before = Activity::work;
    with_known_thread([&](Thread& thread) { before = run_task(thread, task_slot(thread, site), next).activity; });
    return before;
}

}  // namespace measured

}  // namespace likwid_auto::core
