// Pairs the regions of two runs, also across a rebuild that moved lines and addresses.
#pragma once

#include "tools/report/model/model.h"

namespace likwid_auto::report {

/// A region in both runs, or one that is new or has vanished.
struct Match {
    const Region* before = nullptr;
    const Region* after = nullptr;
};

/// Every shown region of either run, once.
[[nodiscard]] std::vector<Match> match_regions(const Report& before, const Report& after);

}  // namespace likwid_auto::report
