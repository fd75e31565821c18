#include "core/regions/activity.h"

#include "core/regions/team_member.h"

namespace likwid_auto::core {
namespace {

/// OpenMP's constructs have rows only inside a region that is measured.
Member* measured_member(const Thread& thread) noexcept {
    return thread.member != nullptr && thread.member->slot != nullptr ? thread.member : nullptr;
}

void book_task(Thread& thread, Activity spent, std::uint64_t now) noexcept {
    const std::uint64_t since = std::exchange(thread.task.since, now);
    if (ConstructRow* row = thread.task.row) (spent == Activity::work ? row->time : row->wait).add(elapsed(since, now));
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

[[gnu::always_inline]] inline ConstructRow* task_row(Thread& thread, TaskSite site) noexcept {
    const Member* member = measured_member(thread);
    if (member == nullptr || site.address == nullptr) return nullptr;
    return thread.construct_row({.address = site.address, .kind = ConstructKind::task, .anchor = site.anchor},
                                *member->scope.context);
}

[[gnu::always_inline]] inline Displaced run_task(Thread& thread, ConstructRow* row, Activity next) noexcept {
    const Displaced displaced{thread.task.row, thread.activity};
    const bool lapped = change_activity(thread, next);
    if (const Member* member = measured_member(thread)) {
        book_task(thread, displaced.activity, lapped ? member->meter.mark() : ticks());
        thread.trace_event(thread.task.since, TraceKind::task,
                           member->running ? thread.context() : member->scope.context, thread.activity,
                           row == nullptr ? 0 : row->construct);
    }
    thread.task.row = row;
    return displaced;
}

/// Returns the number of the lock's construct, or 0.
[[gnu::always_inline]] inline std::uint32_t end_lock_wait(Thread& thread, LockCall call) noexcept {
    const Member* member = measured_member(thread);
    if (member == nullptr || !member->running) {
        thread.lap(Activity::lock);
        return 0;
    }
    const std::uint64_t began = member->meter.mark();
    thread.lap(Activity::lock);
    if (thread.task.row != nullptr) [[unlikely]]
        book_task(thread, Activity::lock, member->meter.mark());
    ConstructRow* row = thread.construct_row({.address = call.caller, .kind = call.kind}, *member->scope.context);
    if (row == nullptr) return 0;
    row->calls.add(call.acquires ? 1 : 0);
    row->wait.add(elapsed(began, member->meter.mark()));
    return row->construct;
}

}  // namespace

Activity switch_activity(Thread& thread, Activity next) noexcept {
    const Activity before = thread.activity;
    if (change_activity(thread, next) && thread.task.row != nullptr) [[unlikely]]
        book_task(thread, before, thread.member->meter.mark());
    return before;
}

[[gnu::flatten]] Activity switch_activity(Activity next) noexcept {
    Activity before = Activity::work;
    with_known_thread([&](Thread& thread) { before = switch_activity(thread, next); });
    return before;
}

void lock_acquired(LockCall call, Activity next) noexcept {
    with_known_thread([&](Thread& thread) {
        if (thread.activity != Activity::lock) return;
        const std::uint32_t construct = end_lock_wait(thread, call);
        thread.activity = next;
        thread.log_state(thread.time_of_lap(), TraceKind::lock_wait, construct);
    });
}

void lock_requested() noexcept {
    with_known_thread([](Thread& thread) {
        thread.lap(thread.activity);
        thread.log_lock_request(thread.time_of_lap());
        if (thread.task.row != nullptr) [[unlikely]]
            book_task(thread, thread.activity, thread.member->meter.mark());
    });
}

void requested_lock_acquired(LockCall call) noexcept {
    with_known_thread([&](Thread& thread) {
        const std::uint32_t construct = end_lock_wait(thread, call);
        thread.clock.confirm_lock_request();
        thread.log_state(thread.time_of_lap(), TraceKind::lock_wait, construct);
    });
}

Displaced begin_task(TaskSite site) noexcept {
    Displaced displaced;
    with_known_thread([&](Thread& thread) {
        ConstructRow* row = task_row(thread, site);
        if (row != nullptr) row->calls.add(1);
        displaced = run_task(thread, row, Activity::work);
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
        if (ConstructRow* row = task_row(thread, site)) row->calls.add(1);
    });
}

Activity switch_task(TaskSite site, Activity next) noexcept {
    Activity before = Activity::work;
    with_known_thread([&](Thread& thread) { before = run_task(thread, task_row(thread, site), next).activity; });
    return before;
}

}  // namespace likwid_auto::core
