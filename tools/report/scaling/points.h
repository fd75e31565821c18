// Compares a row's times at each scale with those at the smallest.
#pragma once

#include "tools/report/scaling/study.h"

namespace likwid_auto::report {

/// `timings` has each scale's repeats, without those in which the region did not run.
[[nodiscard]] std::vector<std::optional<Point>> compare_scales(std::vector<std::vector<Timing>> timings,
                                                               std::span<const Scale> scales);

}  // namespace likwid_auto::report
