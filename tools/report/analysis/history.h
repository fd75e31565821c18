// The breakdown, the busy CPUs and the memory over the time of a run.
#pragma once

#include "tools/report/model/model.h"

namespace likwid_auto::report {

/// `whole` is the process's accounting. Empty if the profile has no history.
[[nodiscard]] std::vector<Step> history_of(const profile::Profile& stored, const Accounting& whole);

/// That of the report's breakdown. A job's has the steps of its longest rank, and each rank counts from its own start.
[[nodiscard]] std::vector<Step> merged_history(const Report& report);

}  // namespace likwid_auto::report
