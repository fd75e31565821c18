// Runs the command so that, to its caller, the launcher behaves like the command itself.
#pragma once

#include <sys/types.h>

#include <functional>
#include <string>
#include <utility>
#include <vector>

namespace likwid_auto::run {

using Assignments = std::vector<std::pair<std::string, std::string>>;

struct ChildResult {
    pid_t pid = 0;
    int start_error = 0;   // The errno of fork or exec, if the command never ran.
    int status = 0;        // The exit status as a shell would give it.
    int signal = 0;        // The signal that killed the command, or 0.
    int interruption = 0;  // A signal such as SIGINT that the launcher got meanwhile, or 0.
    double started_at = 0;
    double wall_s = 0;
};

/// For counting from outside. Neither function may throw.
struct ChildWatcher {
    std::function<void(pid_t)> before_exec;  // The command waits until it returns.
    std::function<void()> tick;              // It is called every `interval_s`, if that is not 0.
    double interval_s = 0;
};

/// Starts the command with these variables and its own pid in core::run_pid_variable, and forwards signals to it until
/// it ends. Those signals stay blocked afterwards, so that a second Ctrl-C cannot interrupt the report.
[[nodiscard]] ChildResult run_child(const std::vector<std::string>& command, const Assignments& variables,
                                    const ChildWatcher& watcher = {});

/// Makes this process the command. Returns only if that fails.
[[nodiscard]] ChildResult become(const std::vector<std::string>& command, const Assignments& variables);

/// Such a signal that has come since the command ended, or 0.
[[nodiscard]] int pending_interruption();

/// Kills the launcher with the signal that killed the command, without a core file. A shell leaves a loop on Ctrl-C
/// only if its child died of the signal, not if it exited with a status.
void exit_by_signal(int signal);

}  // namespace likwid_auto::run
