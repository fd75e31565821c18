// What stays exact, and what is labelled, where measuring everything would cost too much. How good the estimates are is
// tested on a fake clock, in tests/collector/thinning_test.cpp.
#include "tests/sampling/sampled_run.h"

namespace likwid_auto::test {
namespace {

using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

using Budget = OnRuntime;
INSTANTIATE_TEST_SUITE_P(Runtimes, Budget, testing::Values("gcc", "clang"), runtime_name);

std::uint64_t calls_of_all(const Json& region, const std::string& detail) {
    std::uint64_t calls = 0;
    for (const Json& construct : constructs_of(region, detail)) calls += construct.at("calls").get<std::uint64_t>();
    return calls;
}

TEST_P(Budget, ShortWaitsAreLabelledEstimatesAndTheirCallsAreExact) {
    const SampledRun run({program("fine"), "locks_for_a_while"}, passive({{"LIKWID_EVENTS", "minor-faults"}}));
    const Json region = region_in(run.json, "locks");
    const auto calls = region.at("calls").get<std::uint64_t>();
    EXPECT_EQ(calls_of_all(region, "lock"), calls * 600'000);
    EXPECT_GT(region.at("untimed"), 0);
    EXPECT_EQ(constructs_of(region, "lock").at(0).at("time_estimated"), true);
    EXPECT_THAT(run.report({"--full"}),
                testing::AllOf(ContainsRegex("\n  lock [^\n]*~"), HasSubstr("Work and waits are estimates")));
    EXPECT_THAT(run.report({"--csv"}), HasSubstr("imbalance_s|team_lock_s|"));
    if (!perf_event_works()) return;
    // No wait has a fault, so none is taken off. Unless it is the first, a call has no others.
    EXPECT_NEAR(region.at("events").at("minor-faults").get<double>(), static_cast<double>(calls * 600), 30);
    EXPECT_GT(share_in(region, "piece"), 0.25);
    EXPECT_EQ(share_in(run.json.at("serial"), "piece") > 0, false);
}

TEST_P(Budget, ExactAndTracedRunsTimeEveryWait) {
    for (const char* setting : {"LIKWID_AUTO_EXACT", "LIKWID_AUTO_TRACE"}) {
        SCOPED_TRACE(setting);
        const SampledRun run({program("fine"), "locks"}, passive({{setting, "1"}}));
        EXPECT_EQ(region_in(run.json, "locks").at("untimed"), 0);
        EXPECT_EQ(calls_of_all(region_in(run.json, "locks"), "lock"), 600'000U);
        EXPECT_THAT(run.report({}), Not(HasSubstr("Work and waits are estimates")));
    }
}

TEST_P(Budget, OneLongWaitAmongManyShortOnesIsKept) {
    const SampledRun run({program("fine"), "one_long_wait"}, passive());
    const Json region = region_in(run.json, "one_long_wait");
    // On a busy machine, some of that time passes before the thread gets to the lock.
    EXPECT_GT(seconds_in(region.at("threads").at(0), "lock_s"), 0.7 * std::stod(run.outcome.err));
    double in_history_s = 0;
    for (const Json& step : run.json.at("history")) in_history_s += seconds_in(step.at("parts"), "lock_s");
    EXPECT_GT(in_history_s, 0.7 * std::stod(run.outcome.err) / 2);
}

TEST_P(Budget, TasksWithLocksAndMarkersInsideAreCountedExactly) {
    const Json report = report_on({program("fine"), "tree"}, {{"KMP_USE_YIELD", "0"}});
    const Json region = region_in(report, "tree");
    EXPECT_EQ(calls_of_all(region, "task"), (2U << 16) - 2);
    EXPECT_EQ(calls_of_all(region, "critical"), 1U << 16);
    std::uint64_t markers = 0;
    const Json leaves = region_in(report, "leaves");
    for (const Json& thread : leaves.at("threads")) markers += thread.at("calls").get<std::uint64_t>();
    EXPECT_EQ(markers, 1U << 12);
    for (const Json& thread : region.at("threads"))
        EXPECT_LE(seconds_in(thread, "work_s") + seconds_in(thread, "wait_s"), seconds_in(region, "wall_s") + 1e-6);
}

TEST_P(Budget, AShortRegionsFaultsAreExact) {
    SKIP_WITHOUT_PERF_EVENT();
    const Results results =
        measure({program("fine"), "short_regions"}, {{"LIKWID_EVENTS", "OS"}, {"LIKWID_AUTO_EXACT", "1"}});
    const RegionResult& region = results.region("faulting");
    EXPECT_EQ(region.calls, 20'000U);
    EXPECT_THAT(of_threads(region, &ThreadResult::calls), ElementsAre(20'000));
    EXPECT_THAT(region.events, faults_near(200));
    EXPECT_THAT(region.threads.at(0).cpu_s.value(),
                testing::AllOf(testing::Gt(0), lasts_at_most(region.threads.at(0).work_s + 0.001)));
}

TEST_P(Budget, AnExcludedRegionKeepsTheRegionsInsideItAndGivesItsSamplesToWhatEnclosesIt) {
    const SampledRun run({program("fine"), "nesting"}, passive({{"LIKWID_AUTO_EXCLUDE", "left_out"}}));
    EXPECT_EQ(region_in(run.json, "kept").at("calls"), 200);
    const Json inner = region_in(run.json, "inner");
    ASSERT_EQ(inner.at("threads").size(), 2U);
    for (const Json& thread : inner.at("threads")) EXPECT_EQ(thread.at("calls"), 500);
    std::vector<std::string> tree;
    for (const Json& node : run.json.at("tree")) {
        if (node.at("name") == "inner")
            tree.push_back(run.json.at("tree").at(node.at("parent").get<std::size_t>()).at("name"));
    }
    EXPECT_THAT(tree, ElementsAre("outer"));
    EXPECT_THAT(run.json.dump(), Not(HasSubstr("\"name\":\"left_out")));
    if (!perf_event_works()) return;
    EXPECT_GT(share_in(region_in(run.json, "outer"), "other_piece"), 0.5);
}

// The time in teams is kept for every call that is measured, whether or not its region is left out later.
TEST_P(Budget, AnExcludedRegionIsNotMeasured) {
    const auto teams_share = [&](const Environment& settings) {
        const SampledRun run({program("fine"), "nesting"}, passive(settings));
        const Json stored = Json::parse(read_file(run.directory / (run.directory.files().at(0) + ".json")));
        return seconds_in(stored.at("concurrency"), "teams_s") / (seconds_in(stored.at("process"), "wall_s") - 0.1);
    };
    EXPECT_LT(teams_share({{"LIKWID_AUTO_EXCLUDE", "left_out"}}), teams_share({}) / 2);
}

TEST_P(Budget, TheReportStatesOurOwnCost) {
    const SampledRun run({program("fine"), "locks"}, passive({{"LIKWID_AUTO_EXACT", "1"}}));
    const Json& cost = run.json.at("own_cost");
    EXPECT_GT(seconds_in(cost, "start_and_exit_s"), seconds_in(run.json.at("accounting").at("parts"), "profiler_s"));
    EXPECT_GE(seconds_in(cost, "calls_s"), 0.99 * seconds_in(region_in(run.json, "locks"), "overhead_s"));
    EXPECT_NEAR(seconds_in(cost, "total_s"),
                seconds_in(cost, "start_and_exit_s") + seconds_in(cost, "calls_s") + seconds_in(cost, "kernel_s") +
                    seconds_in(cost, "collector_s"),
                1e-6);
    EXPECT_THAT(run.report({}), ContainsRegex("Measuring added about [0-9.]+ m?s, or [0-9.]+% of the run"));
}

TEST_P(Budget, ARunThatEndsInItsFirstRegionHasThatTeamsThreads) {
    const Profiled profiled({program("fine"), "killed_in_first_region"}, passive());
    std::string table;
    for (int attempt = 0; attempt < 500 && table.find("incomplete") == std::string::npos; ++attempt) {
        usleep(10'000);  // The collector writes its files after the program has gone.
        table = run({built("bin/likwid-auto-report"), profiled.directory.path()}).out;
    }
    EXPECT_THAT(table, HasSubstr(" s, 3 threads,"));
}

}  // namespace
}  // namespace likwid_auto::test
