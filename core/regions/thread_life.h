// Threads from start to end. A life goes into the program's row and, for the application's own threads, into a
// region named after the start routine.
#pragma once

#include "core/state/thread.h"

namespace likwid_auto::core {

struct ThreadStart {
    void* routine = nullptr;
    void* argument = nullptr;
    const void* named_after = nullptr;  // The routine, or the application's function that it will call.
    std::size_t stack_bytes = 0;
};

/// For the creator, before it creates the thread. Null: create it as if we were not there.
/// `has_own_mask` says that the application chose the thread's CPUs itself.
[[nodiscard]] ThreadCreation* expect_thread(ThreadStart start, bool has_own_mask) noexcept;
/// For the creator, afterwards. With pinning, it returns when the thread is in its place, so that an affinity which
/// the application sets next is the one that lasts. For the first threads, it also waits for their counters to open.
void thread_created(ThreadCreation* creation, bool succeeded) noexcept;
/// For the new thread, first of all. Its end is noticed by a thread-exit key, so any way out will do.
[[nodiscard]] ThreadStart thread_started(ThreadCreation* creation) noexcept;

/// Begins to measure the calling thread, whose creation we did not see. Null if there is no room.
[[nodiscard]] Thread* adopt_thread(Process& process) noexcept;

/// Makes a runtime's thread write to the rows of an OpenMP thread number, or of its own if that is 0.
[[nodiscard]] bool choose_row_set(Thread& thread, std::uint32_t team_number) noexcept;

/// In a forked child.
void close_inherited_counters(Process& parent) noexcept;

}  // namespace likwid_auto::core
