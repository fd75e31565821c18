// Samples of the serial code before the first region, when there is no collector yet. The kernel keeps them in rings
// that we map at load time. That needs no signal, no thread and no descriptor.
#pragma once

#include "core/state/process.h"

namespace likwid_auto::core {

/// Only for a program that looks as if it will have a region or a thread, since opening the event takes time.
void begin_early_samples() noexcept;
/// Moves them into the record, if the plan wants them.
void hand_over_early_samples(Process& process) noexcept;

}  // namespace likwid_auto::core
