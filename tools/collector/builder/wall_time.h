// How a process's wall time divides: by what ran side by side, and into the gaps between parallel regions.
#pragma once

#include "tools/collector/builder/region_builder.h"

namespace likwid_auto::collector {

/// Empty if the record's sums are not whole, as when a thread was killed while it changed them.
[[nodiscard]] std::optional<profile::Concurrency> build_concurrency(const ProcessCopy& process, const RunFacts& run);

/// None if no team had two threads.
[[nodiscard]] std::vector<profile::Gap> build_gaps(const RecordCopy& record, const RunFacts& run);

}  // namespace likwid_auto::collector
