// When the next checkpoint is due.
#pragma once

#include <algorithm>

namespace likwid_auto::collector {

/// What the last write took.
struct WriteCost {
    double wall_s = 0;
    double cpu_s = 0;
};

/// The time from the start of one checkpoint to that of the next, for a program that has run for `age_s`.
/// A batch system may kill us together with the program, and all since the last checkpoint is then lost. So the gap is
/// a twelfth of the run so far, which with the write itself stays under a tenth, and at most `interval_s`. But however
/// large the profile or slow the disk, checkpoints take at most a tenth of one CPU, and half of the time.
/// Where they take their time from the program, those before the interval is reached take at most a hundredth.
[[nodiscard]] constexpr double checkpoint_gap_s(double age_s, double interval_s, WriteCost cost,
                                                bool has_free_cpu = true) {
    constexpr double shortest_s = 0.002;
    const double wanted_s = std::max(age_s / 12, has_free_cpu ? 0 : 100 * cost.cpu_s);
    return std::max({std::min(wanted_s, interval_s), shortest_s, 10 * cost.cpu_s, 2 * cost.wall_s});
}

}  // namespace likwid_auto::collector
