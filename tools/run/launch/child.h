// Runs the command so that, to its caller, the launcher behaves like the command itself.
#pragma once

#include <sys/types.h>

#include <string>
#include <utility>
#include <vector>

namespace likwid_auto::run {

using Assignments = std::vector<std::pair<std::string, std::string>>;

struct Ending {
    pid_t pid = 0;
    int start_error = 0;  // The errno of fork or exec, if the command never ran.
    int status = 0;       // As a shell would give it.
    int signal = 0;       // That killed it, if one did.
    double started_at = 0;
    double wall_s = 0;
};

/// Starts the command with these variables and its own pid in core::run_pid_variable, and passes signals on to it
/// until it ends. Those signals stay blocked afterwards, so that a second Ctrl-C does not cost the report.
[[nodiscard]] Ending run_child(const std::vector<std::string>& command, const Assignments& variables);

/// Ends the launcher by the signal that ended the command, without a core file. A shell's loop stops only for that.
void die_of(int signal);

}  // namespace likwid_auto::run
