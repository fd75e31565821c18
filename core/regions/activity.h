// How a hook says that a thread has begun to wait, or works again.
//
// In a thinned lap (core/regions/thinning.h) most of these events are only counted, in some twenty instructions. So
// that part is inline, and does without bookkeep(): a signal handler can make it miss a count, and no more. All else is
// in the namespace `measured`.
#pragma once

#include "core/state/thread.h"

namespace likwid_auto::core {

/// A call that waits for an OpenMP lock, `critical` or `ordered`.
struct LockCall {
    const void* caller = nullptr;
    ConstructKind kind{};
    bool acquires = true;  // False for the end of an iteration, which only waits for its turn.
};

/// Explicit tasks. They are work wherever they run, and each has its own time, without that of the tasks inside it.
/// A task construct is known by its function, or by the return address of the call that creates it.
struct TaskSite {
    const void* address = nullptr;  // Null for the code of the region itself.
    Anchor anchor = Anchor::function;
};

/// What a task has displaced.
struct Displaced {
    ConstructSlot* task = nullptr;
    Activity activity = Activity::work;
};

namespace measured {

Activity switch_activity(Activity next) noexcept;
Activity await_lock(LockCall call) noexcept;
void lock_acquired(LockCall call, Activity next) noexcept;
void lock_requested(LockCall call) noexcept;
void requested_lock_acquired(LockCall call) noexcept;
[[nodiscard]] Displaced begin_task(TaskSite site) noexcept;
void end_task(Displaced displaced) noexcept;
void count_task(TaskSite site) noexcept;
Activity switch_task(TaskSite site, Activity next) noexcept;

}  // namespace measured

/// Each returns false if it has done nothing, since the event must be measured.
namespace counted {

[[nodiscard, gnu::always_inline]] inline Thread* own_thread() noexcept {
    Thread* thread = thinned_thread;
    return thread != nullptr && thread->process == running_process() ? thread : nullptr;
}

/// Null unless the thread has met that lock or task in the region.
[[nodiscard, gnu::always_inline]] inline ConstructSlot* site_at(Thread& thread, const void* address) noexcept {
    const ThinnedLap::KnownSite& known = thread.lap_state.place_of(address);
    return known.address == address ? known.site : nullptr;
}

[[nodiscard, gnu::always_inline]] inline bool change(Thread& thread, ConstructSlot* task, Activity next) noexcept {
    ThinnedLap& lap = thread.lap_state;
    if (lap.watch.current_beat() != lap.change_beat || next > Activity::closing) [[unlikely]]
        return false;
    ConstructSlot& site = task != nullptr ? *task : *lap.own_code;
    SiteTiming& timing = next == Activity::work ? site.timing : site.idle_timing;
    if (timing.is_due()) [[unlikely]]
        return false;
    timing.skip();
    thread.task.site = task;
    thread.clock.show(thread.activity = next == Activity::work ? next : lap.idle);
    return true;
}

[[nodiscard, gnu::always_inline]] inline bool request_lock(const void* caller) noexcept {
    Thread* thread = own_thread();
    if (thread == nullptr || !thread->lap_state.watch.is_recent()) [[unlikely]]
        return false;
    ConstructSlot* site = site_at(*thread, caller);
    if (site == nullptr || site->timing.is_due()) [[unlikely]]
        return false;
    thread->lap_state.counted_lock = site;
    thread->clock.show(ClockState::lock_request);
    return true;
}

[[nodiscard, gnu::always_inline]] inline bool acquire_lock(bool acquires) noexcept {
    Thread* thread = own_thread();
    if (thread == nullptr || thread->lap_state.counted_lock == nullptr || !thread->lap_state.watch.is_recent())
        [[unlikely]]
        return false;
    ConstructSlot* site = std::exchange(thread->lap_state.counted_lock, nullptr);
    site->timing.skip();
    if (acquires) site->row->calls.add(1);
    thread->clock.show(Activity::work);
    return true;
}

}  // namespace counted

/// Says what the calling thread does from now on, in a team or not, and returns what it did before.
/// A hook around a wait calls it twice, the second time with the result of the first.
/// Work after arrive() is a task that runs in the closing barrier.
[[gnu::always_inline]] inline Activity switch_activity(Activity next) noexcept {
    if (Thread* thread = counted::own_thread()) [[likely]] {
        if (const Activity before = thread->activity; counted::change(*thread, thread->task.site, next)) return before;
    }
    return measured::switch_activity(next);
}

/// The same, as bookkeeping, for a wait that is never thinned.
Activity switch_activity(Thread& thread, Activity next) noexcept;

/// These two take the place of switch_activity() around a lock, to book the wait to its site too.
[[gnu::always_inline]] inline Activity await_lock(LockCall call) noexcept {
    return counted::request_lock(call.caller) ? Activity::work : measured::await_lock(call);
}

[[gnu::always_inline]] inline void lock_acquired(LockCall call, Activity next) noexcept {
    if (!counted::acquire_lock(call.acquires)) measured::lock_acquired(call, next);
}

/// For a runtime that reports each attempt at a lock, but not that one has failed. The time since the last call of the
/// first function counts as a wait only if the second follows. `describe()` gives the LockCall.
[[gnu::always_inline]] inline void lock_requested(const void* caller, auto describe) noexcept {
    if (!counted::request_lock(caller)) measured::lock_requested(describe());
}

[[gnu::always_inline]] inline void requested_lock_acquired(auto describe) noexcept {
    if (!counted::acquire_lock(true)) measured::requested_lock_acquired(describe());
}

/// Around a task that runs from start to end in one piece. They count it too.
[[nodiscard, gnu::always_inline]] inline Displaced begin_task(TaskSite site) noexcept {
    Thread* thread = counted::own_thread();
    if (ConstructSlot* task = thread == nullptr ? nullptr : counted::site_at(*thread, site.address)) [[likely]] {
        const Displaced displaced{thread->task.site, thread->activity};
        if (counted::change(*thread, task, Activity::work)) {
            task->row->calls.add(1);
            return displaced;
        }
    }
    return measured::begin_task(site);
}

[[gnu::always_inline]] inline void end_task(Displaced displaced) noexcept {
    Thread* thread = counted::own_thread();
    if (thread == nullptr || !counted::change(*thread, displaced.task, displaced.activity))
        measured::end_task(displaced);
}

/// For a runtime that reports tasks piece by piece. The second returns the activity before.
[[gnu::always_inline]] inline void count_task(TaskSite site) noexcept {
    Thread* thread = counted::own_thread();
    const ConstructSlot* task =
        thread == nullptr || site.address == nullptr ? nullptr : counted::site_at(*thread, site.address);
    task != nullptr ? task->row->calls.add(1) : measured::count_task(site);
}

[[gnu::always_inline]] inline Activity switch_task(TaskSite site, Activity next) noexcept {
    Thread* thread = counted::own_thread();
    ConstructSlot* task =
        thread == nullptr || site.address == nullptr ? nullptr : counted::site_at(*thread, site.address);
    if (thread != nullptr && (task != nullptr || site.address == nullptr)) [[likely]] {
        if (const Activity before = thread->activity; counted::change(*thread, task, next)) return before;
    }
    return measured::switch_task(site, next);
}

}  // namespace likwid_auto::core
