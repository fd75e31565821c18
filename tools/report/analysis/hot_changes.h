// Compares the hot spots of two runs, by the names of their functions.
#pragma once

#include "tools/report/model/model.h"

namespace likwid_auto::report {

struct HotChange {
    const Frame* function = nullptr;
    Weight before;
    Weight after;

    [[nodiscard]] double added_s() const { return after.seconds - before.seconds; }
    /// Whether it is over three standard deviations of the sampling. Two runs also differ for other reasons.
    [[nodiscard]] bool is_significant() const;
};

/// The largest change first. Empty unless both runs were sampled, and one has enough samples here.
[[nodiscard]] std::vector<HotChange> hot_changes(const Report& before, std::span<const MergedRow> old_rows,
                                                 const Report& after, std::span<const MergedRow> new_rows);

}  // namespace likwid_auto::report
