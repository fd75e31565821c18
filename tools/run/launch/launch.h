// Runs a command under the profiler, from checking the settings to printing the report.
#pragma once

#include "tools/run/cli/request.h"

namespace likwid_auto::run {

/// Call export_flags first. Returns the exit status. Throws InputError for what is wrong before the command starts.
[[nodiscard]] int launch(const Request& request);

/// The same for likwid-pin, which becomes the command.
[[nodiscard]] int launch_pinned(const Request& request);

}  // namespace likwid_auto::run
