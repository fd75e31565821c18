// The report that ends a run.
#pragma once

#include <filesystem>

#include "config/plan/planner.h"
#include "tools/report/report.h"
#include "tools/run/cli/request.h"
#include "tools/run/launch/child.h"
#include "tools/run/launch/run_directory.h"

namespace likwid_auto::run {

struct ReportTarget {
    std::filesystem::path file;  // Empty: stdout.
    report::Options options;
};

/// Throws InputError if the file cannot be written, so that no run is wasted.
[[nodiscard]] ReportTarget choose_target(const Request& request, const config::Settings& settings);

/// Whether this is rank 0 or no MPI rank at all. The other ranks print no report and no warnings.
[[nodiscard]] inline bool is_rank_0(const config::Settings& settings) { return settings.rank.value_or(0) == 0; }

/// A profile from the launcher's own timing. It has the program's row for each group, with no threads.
[[nodiscard]] profile::Profile profile_from_outside(const Request& request, const config::Planned& planned,
                                                    const ChildResult& child);
/// Adds a thread to such a row, without events.
profile::ThreadRow& add_whole_run_thread(profile::Region& program);

/// Keeps only the profile that started last. A command that reaches its program through `env` or a script's `exec`
/// leaves one profile for each step.
[[nodiscard]] report::Paths last_program(const report::Paths& steps);

/// For a command line that the user can copy.
[[nodiscard]] std::string shell_word(const std::filesystem::path& path);

struct Report {
    std::string text;
    std::string closing_line;  // Says where the profiles are, and gives the command that reads them.
};

/// Waits for the collectors and renders their profiles. If no region was recorded, it prints why. Throws InputError.
[[nodiscard]] Report render_report(const Request& request, const config::Planned& planned, const ChildResult& child,
                                   const RunDirectory& directory, const ReportTarget& target);

/// Throws InputError.
void deliver(const Report& report, const ReportTarget& target);

}  // namespace likwid_auto::run
