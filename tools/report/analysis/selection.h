// The filters and the sort order.
#pragma once

#include <vector>

#include "tools/report/model/model.h"

namespace likwid_auto::report {

/// Whether a region passes --region and --kind.
[[nodiscard]] bool passes(const profile::Site& site, const Options& options);

/// Fills the `shown` lists, and drops the findings and branches of regions that are filtered out.
/// Throws InputError for a metric or sort key that the run does not have.
void select(Report& report, const Options& options);

}  // namespace likwid_auto::report
