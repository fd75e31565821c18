// What the launcher prints when it is started as likwid-perfctr.
#pragma once

#include "tools/run/launch/cpu_watch.h"
#include "tools/run/launch/reporting.h"

namespace likwid_auto::run {

/// On stdout the CPU's description comes before the command's output.
void print_perfctr_banner(const profile::Machine& machine, const ReportTarget& target);

/// The markers with -m, and otherwise a column for each CPU over the whole run. Throws InputError.
[[nodiscard]] Report render_perfctr_report(const Request& request, const config::Planned& planned,
                                           const ChildResult& child, const RunDirectory& directory,
                                           const ReportTarget& target, CpuWatch& watch);

}  // namespace likwid_auto::run
