// From result files to a report: all that the launcher and likwid-auto-report call.
#pragma once

#include "tools/report/model/model.h"

namespace likwid_auto::report {

/// Reads, merges, judges and filters. Throws InputError.
[[nodiscard]] Report load_report(const Paths& paths, const Options& options);

/// In the format that the options name.
void render(const Report& report, const Options& options, std::ostream& out);

/// The defaults for output that goes to this descriptor: its width, and colour only on a terminal without NO_COLOR.
[[nodiscard]] Options options_for(int descriptor);

/// Reads and merges marker files, profiles and directories, and writes the report.
/// Throws InputError, before it writes anything, for bad input or if there is no result to read.
void write_report(const Paths& paths, const Options& options, std::ostream& out);

/// The same for a scaling study, as a table, JSON or a page. Each list of paths is one run.
void write_study(const std::vector<Paths>& runs, const Options& options, std::ostream& out);

}  // namespace likwid_auto::report
