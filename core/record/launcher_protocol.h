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

/// The thread count that --scale has asked of this run.
inline constexpr const char* run_threads_variable = "LIKWID_AUTO_RUN_THREADS";

/// What the launcher's command line means beyond the settings: one of the three values below.
inline constexpr const char* run_mode_variable = "LIKWID_AUTO_RUN_MODE";
/// The CPU list is from -C, so it also wins over the OpenMP runtime's variables. That holds in the other modes too.
inline constexpr const char* explicit_cpus_mode = "cpus";
/// The launcher stands in for likwid-perfctr -m.
inline constexpr const char* likwid_markers_mode = "likwid-markers";
/// It stands in for likwid-pin, or counts from outside: threads are pinned, and nothing is measured or written.
inline constexpr const char* pinning_only_mode = "pinning";

}  // namespace likwid_auto::core
