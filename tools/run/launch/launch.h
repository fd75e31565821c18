// Runs a command under the profiler, from checking the settings to printing the report.
#pragma once

#include "config/plan/planner.h"
#include "tools/run/cli/request.h"

namespace likwid_auto::run {

/// Call export_flags first. Returns the exit status. Throws InputError for what is wrong before the command starts.
[[nodiscard]] int launch(const Request& request);

/// The same for likwid-pin, which becomes the command.
[[nodiscard]] int launch_pinned(const Request& request);

/// Prints the problems of the settings, and returns whether there are any.
[[nodiscard]] bool say_problems(const config::Planned& planned);
void say_why_not_started(const std::string& command, int error);

}  // namespace likwid_auto::run
