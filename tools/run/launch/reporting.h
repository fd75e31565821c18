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

/// Ranks other than 0 leave the terminal to it.
[[nodiscard]] inline bool speaks(const config::Settings& settings) { return settings.rank.value_or(0) == 0; }

struct Report {
    std::string text;
    std::string closing_line;  // Where the profiles are, and what reads them.
};

/// Waits for the collectors, says why if there is no region, and renders what they wrote. Throws InputError.
[[nodiscard]] Report render_report(const Request& request, const config::Planned& planned, const Ending& ending,
                                   const RunDirectory& directory, const ReportTarget& target);

/// Throws InputError.
void deliver(const Report& report, const ReportTarget& target);

}  // namespace likwid_auto::run
