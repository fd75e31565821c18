// Names a stretch between two barriers by its samples, where neither the runtime nor the source says what it holds.
#pragma once

#include "tools/collector/symbols/construct_names.h"
#include "tools/collector/symbols/frame_names.h"

namespace likwid_auto::collector {

/// The constructs of `constructs`, with the stretches that have enough samples at their hottest lines.
[[nodiscard]] std::vector<profile::Construct> with_hottest_lines(const ConstructNames& constructs, const SampleSet& set,
                                                                 const FrameNames& names, const RecordCopy& record);

}  // namespace likwid_auto::collector
