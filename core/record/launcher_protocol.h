// What the `likwid-auto` launcher tells the preloaded library and its collectors, through the environment.
#pragma once

namespace likwid_auto::core {

/// A private directory of the launcher. Each collector that writes a profile leaves a symbolic link to it there,
/// named `<something>.json`, and holds a shared flock on the directory until it has written for the last time. While
/// it is at work, and not just waiting for its process, it also holds a read lock on the directory with F_OFD_SETLK.
/// Warnings and the closing line are then left to the launcher's report.
inline constexpr const char* run_directory_variable = "LIKWID_AUTO_RUN_DIRECTORY";

/// The pid of the launcher's command. That process is measured from its start, even if it runs no region. Its
/// profile is then a plain file in the run directory, and nothing is written to the `output` setting.
inline constexpr const char* run_pid_variable = "LIKWID_AUTO_RUN_PID";

}  // namespace likwid_auto::core
