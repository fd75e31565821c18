// Work, barrier waits and lock waits come back as they were put in.
#include <array>
#include <sstream>

#include "tests/preload/subjects.h"

namespace likwid_auto::test {
namespace {

using Waits = OnRuntime;
INSTANTIATE_TEST_SUITE_P(Runtimes, Waits, testing::Values("gcc", "clang", "gcc_libomp"), runtime_name);

/// One region's results, beside what the program's own clock saw.
struct TimedRun {
    TimedRun(const std::string& program, const std::string& scenario, const Environment& environment = passive()) {
        const Profiled profiled({program, scenario}, environment);
        EXPECT_EQ(profiled.outcome.status, 0) << profiled.outcome.err;
        std::istringstream(profiled.outcome.out) >> worked_s[0] >> worked_s[1] >> lock_waited_s[0] >> lock_waited_s[1];
        const Results results = profiled.results();
        region = *std::ranges::find(results.regions, "parallel", &RegionResult::kind);
    }

    /// Within a tenth, and the few milliseconds that a busy machine adds between the two clocks' readings.
    static void expect_close(double measured_s, double true_s) {
        EXPECT_NEAR(measured_s, true_s, 0.1 * true_s + 0.025);
    }

    void expect_true_times() const {
        for (const ThreadResult& thread : region.threads) {
            const auto number = static_cast<std::size_t>(thread.thread);
            expect_close(thread.work_s, worked_s.at(number));
            expect_close(thread.lock_s.value(), lock_waited_s.at(number));
            expect_close(thread.work_s + thread.wait_s.value(), region.wall_s);
        }
        const double busy_s = (worked_s[0] + worked_s[1] + lock_waited_s[0] + lock_waited_s[1]) / 2;
        expect_close(region.imbalance_s.value(), region.wall_s - busy_s);
    }

    std::array<double, 2> worked_s{};
    std::array<double, 2> lock_waited_s{};
    RegionResult region;
};

TEST_P(Waits, ImbalanceIsTakenCallByCall) {
    for (const char* scenario : {"same_thread_slow", "slow_thread_changes"}) {
        SCOPED_TRACE(scenario);
        const TimedRun run(program("waits"), scenario);
        run.expect_true_times();
        EXPECT_GT(run.region.imbalance_s, 0.12);
        EXPECT_GE(run.region.shortest_s, 0.1);
        EXPECT_LE(run.region.shortest_s.value(), run.region.mean_s.value());
        EXPECT_LE(run.region.mean_s.value(), run.region.longest_s.value());
        EXPECT_NEAR(run.region.mean_s.value(), run.region.wall_s / 4, 1e-6);
    }
}

void expect_true_times(const std::string& program, std::initializer_list<const char*> scenarios) {
    for (const char* scenario : scenarios) {
        SCOPED_TRACE(scenario);
        const TimedRun run(program, scenario);
        ASSERT_EQ(run.region.threads.size(), 2);
        run.expect_true_times();
    }
}

TEST_P(Waits, BarriersAndLocksAreToldApart) {
    expect_true_times(program("waits"), {"inner_barriers", "reduction_and_copyprivate", "critical", "locks",
                                         "nested_locks", "failed_tests", "ordered", "ordered_skipped", "doacross"});
}

TEST_P(Waits, TasksAreWorkAndWaitingForThemIsNot) {
    expect_true_times(program("waits"),
                      {"tasks_in_closing_barrier", "tasks_in_inner_waits", "task_then_taskgroup", "task_then_taskwait",
                       "taskgroup_in_a_task", "untied_task", "task_then_dependence", "undeferred_dependence",
                       "dependence_in_closing_barrier"});
}

TEST_P(Waits, ACancelledTaskDoesNotEndTheWait) {
    Environment environment = passive();
    environment["OMP_CANCELLATION"] = "true";
    TimedRun(program("waits"), "cancelled_task", environment).expect_true_times();
}

TEST_P(Waits, SpinningIsNotCounted) {
    SKIP_WITHOUT_PERF_EVENT();
    // The work is sleep, so all CPU time but a trace is spent waiting.
    for (const char* scenario : {"inner_barriers", "critical", "tasks_in_closing_barrier"}) {
        const TimedRun run(program("waits"), scenario, {{"OMP_WAIT_POLICY", "active"}});
        EXPECT_LT(run.region.events.at("task-clock").value(), 15e6) << scenario;
    }
}

}  // namespace
}  // namespace likwid_auto::test
