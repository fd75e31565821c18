// Measuring without a collector, because it did not start or has died.
#pragma once

#include "core/state/process.h"

namespace likwid_auto::core {

/// Warns that the collector did not start, for the reason `error`, and plans the OS group with no pinning.
void plan_without_collector(Process& process, int error) noexcept;

/// Writes a marker file, with `module+offset` for names. If a collector has written files, they stay, and ours is
/// `FILE.rescue`. Returns 0 or an errno value.
int write_without_collector(Process& process, Stage stage, std::string_view snapshot) noexcept;

}  // namespace likwid_auto::core
