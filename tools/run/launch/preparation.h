// What the launcher checks and sets up before it starts the command.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "config/plan/planner.h"
#include "tools/run/cli/request.h"
#include "tools/run/launch/child.h"

namespace likwid_auto::run {

/// The CPUs of an expression as likwid-perfctr reads it. Prints the warnings. Throws InputError, naming `flag`.
[[nodiscard]] std::vector<int> cpus_of_flag(std::string_view flag, const std::string& expression);

/// Puts the flags into this process's environment, where the planner and the command find them. Throws InputError.
void export_flags(const Request& request);

/// The plan that the command's collector will make. Its messages name the flags where the user gave flags.
[[nodiscard]] config::Planned plan_run(const Request& request);

/// Whether to add the MPI preload: for a program that links MPI, and for a job, unless its program only probes for MPI.
[[nodiscard]] bool wants_mpi(const Request& request, const config::Settings& settings);

/// The variables that load the libraries, which are found relative to the launcher. Throws InputError.
[[nodiscard]] Assignments preload_variables(bool with_mpi);

/// Throws InputError, naming `setting`, unless a file can be made at `path`.
void check_creatable(std::string_view setting, const std::filesystem::path& path);

}  // namespace likwid_auto::run
