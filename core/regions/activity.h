// How a hook says that a thread has begun to wait, or works again.
#pragma once

#include "core/state/thread.h"

namespace likwid_auto::core {

/// Says what the calling thread does from now on, in a team or not, and returns what it did before.
/// A hook around a wait calls it twice, the second time with the result of the first.
/// Work after arrive() is a task that runs in the closing barrier.
Activity switch_activity(Activity next) noexcept;
/// The same, as bookkeeping.
Activity switch_activity(Thread& thread, Activity next) noexcept;

/// A call that waits for an OpenMP lock, `critical` or `ordered`.
struct LockCall {
    const void* caller = nullptr;
    ConstructKind kind{};
    bool acquires = true;  // False for the end of an iteration, which only waits for its turn.
};

/// In place of the second switch_activity(), to book the wait to its site too.
void lock_acquired(LockCall call, Activity next) noexcept;
/// For a runtime that reports each attempt at a lock, but not that one has failed. The time since the last call of the
/// first function counts as a wait only if the second follows.
void lock_requested() noexcept;
void requested_lock_acquired(LockCall call) noexcept;

/// Explicit tasks. They are work wherever they run, and each has its own time, without that of the tasks inside it.
/// A task construct is known by its function, or by the return address of the call that creates it.
struct TaskSite {
    const void* address = nullptr;  // Null for the code of the region itself.
    Anchor anchor = Anchor::function;
};

/// What a task has displaced.
struct Displaced {
    ConstructRow* task = nullptr;
    Activity activity = Activity::work;
};

/// Around a task that runs from start to end in one piece. They count it too.
[[nodiscard]] Displaced begin_task(TaskSite site) noexcept;
void end_task(Displaced displaced) noexcept;
/// For a runtime that reports tasks piece by piece. The second returns the activity before.
void count_task(TaskSite site) noexcept;
Activity switch_task(TaskSite site, Activity next) noexcept;

}  // namespace likwid_auto::core
