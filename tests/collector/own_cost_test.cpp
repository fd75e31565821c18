// The estimate of what measuring has added, on made-up runs.
#include "tools/collector/builder/own_cost.h"

#include <gmock/gmock.h>

#include "tests/collector/made_record.h"

namespace likwid_auto::test {
namespace {

/// A run of 10 s that keeps two CPUs busy with a million calls of one team.
profile::Profile run_of_one_team(double fork_and_join_s) {
    profile::Profile profile;
    profile.usage.emplace().cpu_s = 20;
    profile.concurrency.emplace().teams_s = 10;
    profile::Region& region = profile.regions.emplace_back();
    region.site.kind = core::RegionKind::parallel;
    region.calls = 1'000'000;
    region.wall_s = region.outermost_s = 10;
    region.fork_s = region.join_s = fork_and_join_s / 2;
    return profile;
}

profile::OwnCost cost_of(const profile::Profile& profile, const collector::CollectorFacts& collector = {}) {
    MadeRecord record;
    return collector::estimate_own_cost(record.read(), profile, {.seconds_per_tick = 1, .wall_s = 10}, collector);
}

TEST(OwnCost, AShareOfForkingAndJoiningIsOursButNotTheWaking) {
    EXPECT_DOUBLE_EQ(cost_of(run_of_one_team(1)).calls_s, 0.25);
    EXPECT_DOUBLE_EQ(cost_of(run_of_one_team(8)).calls_s, 0.5);

    profile::Profile nested = run_of_one_team(1);
    nested.regions[0].outermost_s = 0;
    EXPECT_EQ(cost_of(nested).calls_s, 0);
}

TEST(OwnCost, TheCollectorCountsOnlyWhereNoCpuIsFreeForIt) {
    profile::Profile profile = run_of_one_team(0);
    EXPECT_DOUBLE_EQ(cost_of(profile, {.cpu_s = 0.1, .cpus = 2}).collector_s, 0.1);
    EXPECT_EQ(cost_of(profile, {.cpu_s = 0.1, .cpus = 4}).collector_s, 0);

    profile.concurrency->teams_s = 0;  // Without a team, it holds up only one of the two threads.
    EXPECT_DOUBLE_EQ(cost_of(profile, {.cpu_s = 0.1, .cpus = 2}).collector_s, 0.05);
}

}  // namespace
}  // namespace likwid_auto::test
