// Each hook books its time to the right activity: work, an inner barrier, the closing barrier or a lock.
//
// The program gives a lower bound for each activity, and an upper bound for their sum. Both hold under any load.
#include <array>
#include <sstream>

#include "tests/preload/subjects.h"

namespace likwid_auto::test {
namespace {

using testing::Each;
using testing::Optional;

using Waits = OnRuntime;
INSTANTIATE_TEST_SUITE_P(Runtimes, Waits, testing::Values("gcc", "clang", "gcc_libomp"), runtime_name);

/// The seconds that a thread certainly spent on each activity, by the program's own clock.
struct CertainTimes {
    double work_s = 0;
    double barrier_s = 0;
    double closing_s = 0;
    double any_barrier_s = 0;  // It may count as barrier_s or as closing_s.
    double lock_s = 0;
};

void expect_at_least(const ThreadResult& thread, const CertainTimes& certain) {
    SCOPED_TRACE("thread " + std::to_string(thread.thread));
    EXPECT_THAT(thread.work_s, lasts_at_least(certain.work_s));
    EXPECT_THAT(thread.barrier_s.value(), lasts_at_least(certain.barrier_s));
    EXPECT_THAT(thread.closing_s.value(), lasts_at_least(certain.closing_s));
    EXPECT_THAT(thread.barrier_s.value() + thread.closing_s.value(),
                lasts_at_least(certain.barrier_s + certain.closing_s + certain.any_barrier_s));
    EXPECT_THAT(thread.lock_s.value(), lasts_at_least(certain.lock_s));
}

/// Checks the sums of a region with two threads, which must hold whatever the threads did.
void expect_times_add_up(const RegionResult& region) {
    constexpr double rounding_s = 1e-6;
    double work_s = 0;
    double barriers_s = 0;
    double lock_s = 0;
    for (const ThreadResult& thread : region.threads) {
        const double own_barriers_s = thread.barrier_s.value() + thread.closing_s.value();
        EXPECT_NEAR(thread.wait_s.value(), own_barriers_s + thread.lock_s.value(), rounding_s);
        EXPECT_LE(thread.work_s + thread.wait_s.value(), region.wall_s + rounding_s);
        work_s += thread.work_s;
        barriers_s += own_barriers_s;
        lock_s += thread.lock_s.value();
    }
    EXPECT_NEAR(region.team_work_s.value(), work_s / 2, rounding_s);
    EXPECT_NEAR(region.imbalance_s.value(), barriers_s / 2, rounding_s);
    EXPECT_NEAR(region.team_lock_s.value(), lock_s / 2, rounding_s);
    EXPECT_NEAR((work_s + barriers_s + lock_s) / 2 + region.fork_s.value(), region.wall_s, rounding_s);
}

/// Runs a scenario of programs/waits.c, checks its one region against the program's own times, and returns the region.
RegionResult checked_region(const std::string& program, const std::string& scenario,
                            const Environment& environment = passive()) {
    const Profiled profiled({program, scenario}, environment);
    std::istringstream printed(profiled.outcome.out);
    double elapsed_s = 0;
    std::array<CertainTimes, 2> certain;
    printed >> elapsed_s;
    for (CertainTimes& times : certain)
        printed >> times.work_s >> times.barrier_s >> times.closing_s >> times.any_barrier_s >> times.lock_s;
    EXPECT_TRUE(profiled.outcome.status == 0 && printed) << profiled.outcome.err;

    std::vector<RegionResult> regions = profiled.results().regions;
    std::erase_if(regions, [](const RegionResult& region) { return region.kind != "parallel"; });
    EXPECT_EQ(regions.size(), 1);
    const RegionResult& region = regions.at(0);
    EXPECT_THAT(of_threads(region, &ThreadResult::thread), testing::ElementsAre(0, 1));
    for (std::size_t thread = 0; thread < 2; ++thread) expect_at_least(region.threads.at(thread), certain.at(thread));
    EXPECT_THAT(region.wall_s, lasts_at_most(elapsed_s));
    expect_times_add_up(region);
    return region;
}

TEST_P(Waits, ImbalanceIsTakenCallByCall) {
    for (const char* scenario : {"same_thread_slow", "slow_thread_changes"}) {
        SCOPED_TRACE(scenario);
        const RegionResult region = checked_region(program("waits"), scenario);
        // In each of the four calls, one of the two threads waits for at least 20 ms.
        EXPECT_THAT(region.imbalance_s.value(), lasts_at_least(4 * 0.02 / 2));
        EXPECT_THAT(of_threads(region, &ThreadResult::barrier_s), Each(Optional(0)));
        EXPECT_EQ(region.team_lock_s, 0);
        EXPECT_THAT(region.shortest_s.value(), lasts_at_least(0.02));
        EXPECT_LE(region.shortest_s.value(), region.mean_s.value());
        EXPECT_LE(region.mean_s.value(), region.longest_s.value());
        EXPECT_NEAR(region.mean_s.value(), region.wall_s / 4, 1e-6);
    }
}

TEST_P(Waits, InnerBarriersAreBarrierTime) {
    for (const char* scenario :
         {"explicit_barrier", "static_loop", "dynamic_loop", "sections", "single", "copyprivate"}) {
        SCOPED_TRACE(scenario);
        EXPECT_EQ(checked_region(program("waits"), scenario).team_lock_s, 0);
    }
    SCOPED_TRACE("reduction");  // A runtime may take a lock for it.
    checked_region(program("waits"), "reduction");
}

TEST_P(Waits, LocksAndOrderedLoopsAreLockTime) {
    for (const char* scenario :
         {"critical", "named_critical", "locks", "nested_locks", "ordered", "ordered_skipped", "doacross"}) {
        SCOPED_TRACE(scenario);
        EXPECT_THAT(of_threads(checked_region(program("waits"), scenario), &ThreadResult::barrier_s),
                    Each(Optional(0)));
    }
}

TEST_P(Waits, AFailedTestOfALockIsNoWait) {
    EXPECT_EQ(checked_region(program("waits"), "failed_tests").team_lock_s, 0);
}

TEST_P(Waits, TasksAreWorkAndWaitingForThemIsNot) {
    for (const char* scenario : {"tasks_in_closing_barrier", "tasks_in_inner_barrier", "taskloop", "taskgroup",
                                 "taskwait", "taskwait_in_a_task", "dependence", "undeferred_dependence", "untied_task",
                                 "taskgroup_in_closing_barrier", "dependence_in_closing_barrier"}) {
        SCOPED_TRACE(scenario);
        EXPECT_EQ(checked_region(program("waits"), scenario).team_lock_s, 0);
    }
}

TEST_P(Waits, ACancelledTaskDoesNotEndTheWait) {
    checked_region(program("waits"), "cancelled_task", passive({{"OMP_CANCELLATION", "true"}}));
}

// A thread cannot have a CPU for longer than it works. Its work here is sleep, and the waiting thread spins for much
// longer than it works, so counting the spinning would break that bound.
TEST_P(Waits, SpinningIsNotCounted) {
    SKIP_WITHOUT_PERF_EVENT();
    for (const char* scenario : {"explicit_barrier", "critical", "same_thread_slow", "tasks_in_closing_barrier"}) {
        SCOPED_TRACE(scenario);
        const RegionResult region = checked_region(program("waits"), scenario, {{"OMP_WAIT_POLICY", "active"}});
        for (const ThreadResult& thread : region.threads) {
            EXPECT_THAT(thread.cpu_s.value(), testing::AllOf(testing::Gt(0), lasts_at_most(thread.work_s)));
            EXPECT_DOUBLE_EQ(thread.events.at("task-clock").value() * 1e-9, thread.cpu_s.value());
        }
    }
}

}  // namespace
}  // namespace likwid_auto::test
