// How much of a run is lost if it is killed together with its collector.
#include "tools/collector/service/schedule.h"

#include <gtest/gtest.h>

namespace likwid_auto::collector {
namespace {

TEST(Schedule, AKillLosesAtMostATenthOfTheRunOrOneInterval) {
    constexpr WriteCost cost{.wall_s = 0.0005, .cpu_s = 0.0005};
    for (const double interval_s : {0.01, 10.0, 3600.0}) {
        double checkpoint_s = 0.06;  // Before this age, the cost of a write sets the gap.
        for (int written = 0; written < 1000; ++written) {
            const double gap_s = checkpoint_gap_s(checkpoint_s, interval_s, cost);
            const double worst_kill_s = checkpoint_s + gap_s + cost.wall_s;
            EXPECT_LE(worst_kill_s - checkpoint_s, worst_kill_s / 10);
            EXPECT_LE(gap_s, interval_s);
            checkpoint_s += gap_s;
        }
    }
}

TEST(Schedule, ALongRunIsWrittenOnlyOncePerInterval) { EXPECT_EQ(checkpoint_gap_s(120, 10, {}), 10); }

TEST(Schedule, EarlyWritesTakeAHundredthFromAProgramThatHasEveryCpu) {
    EXPECT_EQ(checkpoint_gap_s(0.1, 10, {.wall_s = 0.002, .cpu_s = 0.002}, false), 0.2);
    EXPECT_EQ(checkpoint_gap_s(6, 10, {.wall_s = 0.002, .cpu_s = 0.002}, false), 0.5);
    EXPECT_EQ(checkpoint_gap_s(6, 10, {.wall_s = 0.5, .cpu_s = 0.5}, false), 10);
}

TEST(Schedule, CostlyWritesAreSpacedOut) {
    EXPECT_EQ(checkpoint_gap_s(1, 10, {.wall_s = 3, .cpu_s = 2}), 20);
    EXPECT_EQ(checkpoint_gap_s(1, 10, {.wall_s = 3, .cpu_s = 0.01}), 6);
}

}  // namespace
}  // namespace likwid_auto::collector
