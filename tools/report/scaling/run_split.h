// Divides one run's times by what can keep them from scaling.
#pragma once

#include "tools/report/scaling/study.h"

namespace likwid_auto::report {

struct SplitRun {
    Scale scale;
    int used_threads = 1;  // It differs from the scale's if the program did not do as --scale asked.
    Timing whole;
    Timing outside;                              // Of parallel regions.
    std::vector<std::optional<Timing>> regions;  // One for each of the report's.
};

/// The report must be unfiltered, and have an accounting.
[[nodiscard]] SplitRun split_run(const Report& report);

/// Whether a region's time is a part of the program's that no other such region has.
[[nodiscard]] inline bool is_outermost_team(const Region& region) {
    return region.site.traits().is_team() && !region.in_team;
}

}  // namespace likwid_auto::report
