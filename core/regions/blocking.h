// Waits in pthread calls: mutexes, rwlocks, condition variables, barriers, semaphores, joins and futexes.
//
// The caller may be an allocator that holds its own locks, so nothing here takes a lock of the loader's. A wait never
// starts the measuring: a process with one thread, which has nobody to wait for, stays free of us.
#pragma once

#include "core/state/thread.h"

namespace likwid_auto::core {

/// Around a call that is likely to block. The second is also for a thread that has left such a call by a jump or by
/// cancellation, and does nothing if no wait is under way.
void begin_blocking(ConstructKind kind, const void* caller) noexcept;
void end_blocking() noexcept;

/// The thread's ticks in such waits and in MPI calls, the one under way included. Any thread may ask.
[[nodiscard]] PerActivity<std::uint64_t> blocked_ticks(const Thread& thread, std::uint64_t now) noexcept;

/// What the thread adds to the process's Concurrency while it is in no wait.
[[nodiscard]] inline std::int64_t concurrency_of(const Thread& thread) noexcept {
    if (thread.origin == ThreadOrigin::runtime) return 0;
    return thread.origin == ThreadOrigin::main ? Concurrency::main_thread : Concurrency::other_thread;
}

}  // namespace likwid_auto::core
