// What to fix, and what it would save. docs/report.md lists the rules and their thresholds.
#pragma once

#include <vector>

#include "tools/report/model/model.h"

namespace likwid_auto::report {

/// The largest saving first. Needs the report's regions, tree and accounting.
[[nodiscard]] std::vector<Finding> find_findings(const Report& report);

/// One sentence with the region, the fault and the saving.
[[nodiscard]] std::string finding_text(const Report& report, const Finding& finding);

}  // namespace likwid_auto::report
