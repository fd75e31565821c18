// What to fix, and what it would save. docs/findings.md lists the rules and their thresholds.
#pragma once

#include "tools/report/model/model.h"

namespace likwid_auto::report {

/// Fills in `findings`, `checked` and `unseen`. Needs the report's regions, tree and accounting.
void add_findings(Report& report);

/// One sentence with the region, the fault and the saving. `names` has one for each region; null for the whole ones.
[[nodiscard]] std::string finding_text(const Report& report, const Finding& finding,
                                       const std::vector<std::string>* names = nullptr);

/// What a report without findings says: what was checked, and what could not be seen.
[[nodiscard]] std::string checks_text(const Report& report);

}  // namespace likwid_auto::report
