// From the record's rows to a profile's regions, on numbers that have one right answer.
#include <gmock/gmock.h>

#include <random>

#include "tests/collector/made_record.h"
#include "tests/collector/times.h"

namespace likwid_auto::test {
namespace {

using core::RegionKind;
using testing::ElementsAre;

core::LaunchTotals launched(std::uint64_t calls, std::uint64_t duration, std::uint64_t join = 0) {
    return {calls, duration, duration, join, 0, {}};
}

TEST(ClosingWait, IsTheLaunchesLengthLessEachThreadsSpan) {
    MadeRecord record;
    const std::uint32_t team = record.region(RegionKind::parallel);
    record.thread({team, 0, 2}, Spent{.calls = 2, .work = 80, .barrier = 4, .lock = 10, .span = 96}.totals());
    record.thread({team, 1, 2}, Spent{.calls = 2, .work = 30, .barrier = 20, .lock = 2, .span = 60}.totals());
    record.launches({team, 0, 2}, {2, 100, 100, 4, 0, {30, 70}});
    const profile::Region region = record.built(team);
    EXPECT_THAT(thread_times(region), ElementsAre(ThreadTimes{80, 4, 4, 10}, ThreadTimes{30, 20, 40, 2}));
    EXPECT_EQ(team_times(region), (TeamTimes{.work = 55, .imbalance = 34, .lock = 6, .fork = 5, .join = 4}));
    EXPECT_EQ(std::tuple(region.calls, region.wall_s), std::tuple(2, 100));
    EXPECT_EQ(std::tuple(region.shortest_s, region.mean_s, region.longest_s), std::tuple(30, 50, 70));
}

TEST(ClosingWait, IsWorkedOutForEachTeamSizeApart) {
    MadeRecord record;
    const std::uint32_t team = record.region(RegionKind::parallel);
    record.thread({team, 0, 1}, Spent{.work = 40, .span = 40}.totals());
    record.launches({team, 0, 1}, launched(1, 40));
    record.thread({team, 0, 2}, Spent{.work = 20, .span = 20}.totals());
    record.thread({team, 1, 2}, Spent{.work = 8, .span = 8}.totals());
    record.launches({team, 0, 2}, launched(1, 20));
    const profile::Region region = record.built(team);
    EXPECT_THAT(thread_times(region), ElementsAre(ThreadTimes{60, 0, 0, 0}, ThreadTimes{8, 0, 12, 0}));
    EXPECT_EQ(team_times(region), (TeamTimes{.work = 54, .imbalance = 6}));
}

/// At a kill or a checkpoint, a thread may have arrived in a call whose launch has not ended.
TEST(ClosingWait, LeavesOutACallThatHasNotEnded) {
    MadeRecord record;
    const std::uint32_t team = record.region(RegionKind::parallel);
    record.thread({team, 0, 2}, Spent{.calls = 1, .work = 50, .span = 50}.totals()).open = 1;
    record.thread({team, 1, 2}, Spent{.calls = 2, .work = 70, .span = 70, .last_span = 50}.totals());
    record.launches({team, 0, 2}, launched(1, 50));
    const profile::Region region = record.built(team);
    EXPECT_TRUE(region.open);
    EXPECT_THAT(thread_times(region), ElementsAre(ThreadTimes{50, 0, 0, 0}, ThreadTimes{70, 0, 30, 0}));
    EXPECT_EQ(team_times(region).total(), region.wall_s);
}

TEST(ClosingWait, OfAThreadThatMissedCallsCoversOnlyItsOwn) {
    MadeRecord record;
    const std::uint32_t team = record.region(RegionKind::parallel);
    record.thread({team, 1, 2}, Spent{.calls = 1, .work = 10, .span = 10}.totals());
    record.launches({team, 0, 2}, launched(4, 100));
    EXPECT_THAT(thread_times(record.built(team)), ElementsAre(ThreadTimes{10, 0, 15, 0}));
}

TEST(ClosingWait, IsNeverNegativeAndIsZeroBeforeAnyLaunchHasEnded) {
    MadeRecord record;
    const std::uint32_t skewed = record.region(RegionKind::parallel);
    record.thread({skewed, 0, 1}, Spent{.work = 101, .span = 101}.totals());
    record.launches({skewed, 0, 1}, launched(1, 100, 7));
    const std::uint32_t unfinished = record.region(RegionKind::parallel);
    record.thread({unfinished, 1, 2}, Spent{.work = 5, .span = 5}.totals());
    EXPECT_THAT(thread_times(record.built(skewed)), ElementsAre(ThreadTimes{101, 0, 0, 0}));
    EXPECT_EQ(record.built(skewed).join_s, 0);
    EXPECT_THAT(thread_times(record.built(unfinished)), ElementsAre(ThreadTimes{5, 0, 0, 0}));
    EXPECT_EQ(team_times(record.built(unfinished)), TeamTimes{});
}

TEST(BuildRegions, TheTeamsTimesAlwaysAddUpToTheLaunches) {
    std::mt19937 random(3);
    for (int round = 0; round < 100; ++round) {
        MadeRecord record;
        const std::uint32_t team = record.region(RegionKind::parallel);
        double duration = 0;
        for (const std::uint32_t size : {1U, 3U, 8U}) {
            const std::uint64_t calls = 1 + random() % 9;
            std::uint64_t longest = 0;
            for (std::uint32_t number = 0; number < size; ++number) {
                Spent spent{calls, random() % 99, random() % 99, random() % 99};
                spent.span = spent.work + spent.barrier + spent.lock + 1 + random() % 9;
                longest = std::max(longest, spent.span);
                record.thread({team, number, size}, spent.totals());
            }
            record.launches({team, 0, size}, launched(calls, longest + 2));
            duration += static_cast<double>(longest + 2);
        }
        ASSERT_NEAR(team_times(record.built(team)).total(), duration, 1e-9);
    }
}

TEST(BuildRegions, AMarkerHasItsBusiestThreadsFiguresAndARoutineTheSumOfItsThreads) {
    MadeRecord record;
    const std::uint32_t marker = record.region(RegionKind::marker);
    const std::uint32_t routine = record.region(RegionKind::thread);
    for (const std::uint32_t context : {marker, routine}) {
        record.thread({context, 1}, Spent{.calls = 3, .work = 30, .span = 25}.totals());
        record.thread({context, 2}, Spent{.calls = 1, .work = 50, .span = 35}.totals());
    }
    const auto figures = [&](std::uint32_t context) {
        const profile::Region region = record.built(context);
        return std::tuple(region.calls, region.wall_s, region.mean_s);
    };
    EXPECT_EQ(figures(marker), std::tuple(3, 50, 20));
    EXPECT_EQ(figures(routine), std::tuple(4, 60, 20));
}

TEST(BuildRegions, ARecursiveContextHasCallsAndNoTime) {
    MadeRecord record;
    const std::uint32_t outer = record.region(RegionKind::parallel);
    const std::uint32_t inner = record.region(RegionKind::parallel, {{}, 0, outer, 1, 1});
    record.thread({inner, 0, 1}, Spent{.calls = 5, .work = 40, .span = 40}.totals());
    record.launches({inner, 0, 1}, launched(5, 50));
    const profile::Region region = record.built(inner);
    EXPECT_EQ(std::tuple(region.calls, region.wall_s, region.parent), std::tuple(5, 0, outer));
    EXPECT_TRUE(region.recursive && region.in_team && region.sockets.empty());
    EXPECT_THAT(thread_times(region), ElementsAre(ThreadTimes{}));
}

TEST(BuildRegions, TheProgramHasEveryGroupAndEventsOnlyAfterItsExit) {
    MadeRecord record;
    core::ThreadTotals lifetime = Spent{.work = 900}.totals();
    lifetime.cpu_ns = 700;
    record.thread({.context = 1}, lifetime);
    collector::RunFacts run = finished_run;
    run.before_measuring_s = 60;
    EXPECT_THAT(thread_times(record.built(1, 0, run)), ElementsAre(ThreadTimes{960, 0, 0, 0}));
    EXPECT_EQ(record.built(1, 0, run).threads.at(0).events.at(0).value, 700);
    EXPECT_EQ(record.built(1, 1, run).wall_s, 1000);
    run.exited = false;
    EXPECT_EQ(record.built(1, 0, run).threads.at(0).events.at(0).value, std::nullopt);
}

auto value_and_coverage(const profile::Count& count) { return std::pair(count.value, count.coverage); }
using Estimate = std::pair<std::optional<double>, double>;

TEST(BuildRegions, EventsAreExactEstimatedOrUnknown) {
    MadeRecord record;
    const std::uint32_t marker = record.region(RegionKind::marker);
    core::ThreadTotals totals = Spent{.calls = 4, .work = 8}.totals();
    totals.cpu_ns = 6;
    record.thread({marker, 0}, totals, {100, 8, 0, 0});
    totals.lost_calls = 1;
    record.thread({marker, 1}, totals, {100, 8, 6, 4});
    totals.lost_calls = 4;
    record.thread({marker, 2}, totals, {0, 8, 8, 8});
    const auto rows = record.built(marker).threads;
    EXPECT_EQ(value_and_coverage(rows.at(0).events.at(0)), Estimate(6, 1));
    EXPECT_EQ(value_and_coverage(rows.at(0).events.at(1)), Estimate(100, 1));
    EXPECT_EQ(rows.at(0).events.at(2).value, std::nullopt);
    EXPECT_EQ(value_and_coverage(rows.at(1).events.at(0)), Estimate(8, 0.75));
    EXPECT_EQ(value_and_coverage(rows.at(1).events.at(1)), Estimate(200, 0.25));
    EXPECT_EQ(rows.at(2).events.at(0).value, std::nullopt);
    EXPECT_EQ(rows.at(2).events.at(1).value, std::nullopt);
    EXPECT_EQ(rows.at(2).cpu_s, std::nullopt);
}

TEST(BuildRegions, ASocketsEventIsTheScaledSumOfItsCounters) {
    MadeRecord record;
    const std::uint32_t read = record.region(RegionKind::marker);
    const std::uint32_t unread = record.region(RegionKind::marker);
    for (const std::uint32_t context : {read, unread}) record.thread({context}, Spent{.work = 8}.totals());
    record.sockets(read, launched(1, 0), {{{3, 8, 0, 0}, {4, 8, 4, 0}, {0, 8, 8, 8}}});
    const auto sockets = record.built(read).sockets;
    ASSERT_EQ(sockets.size(), 2);
    EXPECT_EQ(value_and_coverage(sockets[0].events.at(2)), Estimate(7 * 64, 0.5));
    EXPECT_EQ(sockets[0].events.at(1).value, std::nullopt);
    EXPECT_EQ(sockets[1].events.at(2).value, std::nullopt);
    EXPECT_EQ(record.built(unread).sockets.at(0).events.at(2).value, std::nullopt);
}

TEST(BuildRegions, TheProgramsSocketEventsAreScaledUpToItsWholeRun) {
    MadeRecord record;
    record.sockets(1, launched(1, 0), {{{1, 8, 0, 0}, {1, 8, 0, 0}, {1, 8, 0, 0}}});
    const auto after = [&](double unmeasured_s) {
        const profile::Region program = record.built(1, 0, {1, 1000, unmeasured_s, true});
        return value_and_coverage(program.sockets.at(1).events.at(2));
    };
    EXPECT_EQ(after(0.5), Estimate(64, 1));
    EXPECT_EQ(after(750), Estimate(256, 0.25));
    EXPECT_EQ(after(990).first, std::nullopt);
}

}  // namespace
}  // namespace likwid_auto::test
