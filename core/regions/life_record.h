// Measures a thread's whole life, in every group at once.
#pragma once

#include "core/regions/ended_call.h"

namespace likwid_auto::core {

/// On the thread itself, once its counters are open. `context` is its region, if it is one.
void start_life(Thread& thread, const Context* context) noexcept;

/// A provisional end records a life as it stands, and the final one replaces that.
enum class LifeEnd : std::uint8_t { provisional, final };

/// Adds the life to its rows, unless it has had its final end. Call it with the process's threads_mutex held.
/// Unless the result is null, pass it to deliver() once the bookkeeping is over.
EndedCall* record_life(Thread& thread, LifeEnd end, const Subscription& wanted = {}) noexcept;

/// At exit: the lives of all threads, the running ones too, and the program's socket-wide events.
void record_all_lives(Process& process, LifeEnd end) noexcept;
/// The same for the calling thread alone, and for good. It takes microseconds, however many threads there are.
void record_own_life(Process& process) noexcept;

}  // namespace likwid_auto::core
