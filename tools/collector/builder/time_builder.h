// From what the recorder has seen to a profile's history, and to its description of the trace.
#pragma once

#include "tools/collector/builder/region_builder.h"
#include "tools/collector/recording/recorder.h"

namespace likwid_auto::collector {

/// `start_up` is in ticks: see core::Header.
[[nodiscard]] profile::History build_history(const Recording& recording, std::uint64_t start_up, const RunFacts& run);

/// `places` are the record's constructs, with their names.
[[nodiscard]] profile::Trace build_trace(const TraceTotals& totals, const RecordCopy& record,
                                         const std::vector<profile::Construct>& places, const RunFacts& run);

}  // namespace likwid_auto::collector
