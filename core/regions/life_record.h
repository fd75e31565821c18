// Measures a thread's whole life, in every group at once.
#pragma once

#include "core/regions/ended_call.h"

namespace likwid_auto::core {

/// On the thread itself, once its counters are open. `context` is its region, if it is one.
void start_life(Thread& thread, const Context* context) noexcept;

/// Adds the life to its rows, unless that has been done. Call it with the process's threads_mutex held.
/// Unless the result is null, pass it to deliver() once the bookkeeping is over.
EndedCall* record_life(Thread& thread, bool on_that_thread, const Subscription& wanted = {}) noexcept;

}  // namespace likwid_auto::core
