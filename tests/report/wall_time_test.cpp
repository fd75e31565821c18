// The breakdown of profiles that say what ran side by side, and what makes a whole report doubtful.
#include <gmock/gmock.h>

#include <random>
#include <sstream>

#include "profile/profile_file.h"
#include "tests/report/made_run.h"
#include "tools/report/render/outputs.h"

namespace likwid_auto::test {
namespace {

using core::RegionKind;

Json parts_of(const MadeRun& run) {
    Json parts = json_of({run})["accounting"]["parts"];
    std::erase_if(parts.get_ref<Json::object_t&>(), [](const auto& part) { return part.second == 0; });
    return parts;
}

TEST(WallTime, TeamsThatOverlapCountOnce) {
    MadeRun run;
    run.parallel("left", {4, 4});
    run.parallel("right", {4, 4});
    run.see_inside(16);
    run.stored.concurrency = {.profiler_s = 1, .teams_s = 4, .with_main = {5}, .without_main = {0}};
    EXPECT_EQ(parts_of(run), R"({"serial_s": 5, "work_s": 4, "profiler_s": 1})"_json);
    EXPECT_EQ(json_of({run})["accounting"]["runtime_s"], 1);
    EXPECT_EQ(json_of({run})["accounting"]["busy_cpus"], 1.6);
}

TEST(WallTime, ATeamOfOneIsSerialAndHidesNoTeamInsideIt) {
    for (const bool sees_inside : {false, true}) {
        MadeRun run;
        const int outer = run.parallel("conditional", {10}).context;
        auto& inner = run.parallel("sweep", {6, 2});
        inner.parent = outer;
        inner.in_team = true;
        if (sees_inside) run.see_inside(12);
        EXPECT_EQ(parts_of(run), R"({"serial_s": 4, "work_s": 4, "imbalance_s": 2})"_json);
    }
}

TEST(WallTime, PthreadsAreParallelOnlyWhileTwoAreActive) {
    MadeRun run;
    run.region(RegionKind::thread, "worker", {7, 5});
    run.see_inside(14);
    run.stored.concurrency = {.lock_s = 1, .beside_lock_s = 1, .with_main = {1, 1}, .without_main = {0.5, 2, 3.5}};
    EXPECT_EQ(parts_of(run), R"({"serial_s": 3, "work_s": 5.5, "lock_s": 1, "blocked_s": 0.5})"_json);

    // A helper that sleeps in poll() is active all along, as far as the record knows.
    auto& helper = run.region(RegionKind::thread, "helper", {10}).threads[0];
    std::tie(helper.thread, helper.cpu_s) = std::pair(3, 0);
    run.stored.concurrency->with_main = {0, 1, 1};
    run.stored.concurrency->without_main = {0, 0.5, 2, 3.5};
    EXPECT_EQ(parts_of(run), R"({"serial_s": 3, "work_s": 5.5, "lock_s": 1, "blocked_s": 0.5})"_json);
}

TEST(WallTime, AnOpenCallIsALowerBoundAndNoSerialCode) {
    MadeRun run;
    auto& region = run.parallel("sweep", {1, 1});
    run.see_inside(2);
    std::tie(region.open, region.open_calls, region.open_s) = std::tuple(true, 1, 8);
    run.stored.concurrency->teams_s = 9;
    run.stored.concurrency->with_main = {1};
    EXPECT_EQ(parts_of(run), R"({"serial_s": 1, "work_s": 9})"_json);
    EXPECT_EQ(json_of({run})["regions"][0]["wall_s"], 9);
    EXPECT_THAT(report_of({run}), testing::ContainsRegex("sweep .*\\(open\\) +parallel +>9.000"));
}

TEST(WallTime, BothSplitsAlwaysAddUp) {
    std::mt19937 random(12);
    std::uniform_real_distribution<double> seconds(0, 2);
    for (int round = 0; round < 100; ++round) {
        MadeRun run;
        for (int line = static_cast<int>(random() % 4); line > 0; --line) {
            auto& region = run.parallel("f", {seconds(random), seconds(random)}, line);
            for (double* part :
                 {&region.sync_s, &region.solo_s, &region.open_s, &region.team_s[core::Category::blocked]})
                *part = seconds(random);
        }
        run.region(RegionKind::thread, "helper", {5 * seconds(random)}).threads[0].cpu_s = seconds(random) / 5;
        run.see_inside(seconds(random));
        run.stored.concurrency = {seconds(random),
                                  seconds(random),
                                  seconds(random),
                                  seconds(random),
                                  {seconds(random), seconds(random)},
                                  {seconds(random), seconds(random), seconds(random)}};
        const Json accounting = json_of({run})["accounting"];
        double fine_s = 0;
        double released_s = 0;
        for (const double part : accounting["parts"]) {
            EXPECT_GE(part, 0);
            fine_s += part;
        }
        for (const char* key : {"serial_s", "work_s", "imbalance_s", "lock_s", "runtime_s"})
            released_s += accounting[key].get<double>();
        EXPECT_NEAR(fine_s, 10, 1e-9);
        EXPECT_NEAR(released_s, 10, 1e-9);
    }
}

/// Two threads that were each without a CPU for 4 s. One of them works for longer, on the clock but not on its CPU.
MadeRun preempted_run(double other_load_s, double context_switches) {
    MadeRun run;
    for (auto& row : run.parallel("sweep", {10, 6}).threads) row.cpu_s = 5;
    run.see_inside(12);
    run.stored.usage->other_load_s = other_load_s;
    auto& life = run.stored.regions[0].threads[0];
    std::tie(life.preempted_s, life.context_switches) = std::pair(8, context_switches);
    return run;
}

TEST(Warnings, ANoisyRunGetsOneAboveAllElseAndNoAdvice) {
    const MadeRun run = preempted_run(8, 1e6);
    EXPECT_EQ(json_of({run})["noisy"], true);
    EXPECT_EQ(json_of({run})["findings"], Json::array());
    EXPECT_THAT(report_of({run}),
                testing::HasSubstr("time 0 s\nWarning: The run was noisy: other processes used 0.8 of its 4 CPUs"));
    EXPECT_THAT(report_of({preempted_run(0, 1000)}), testing::HasSubstr("its threads competed for 4 CPUs"));
    EXPECT_EQ(json_of({preempted_run(0, 1e6)})["noisy"], false);  // A million wake-ups of 8 us each.

    const Scratch directory;
    std::ostringstream diff;
    report::write_diff(report::load_report({MadeRun().save(directory, "old.json")}, {}),
                       report::load_report({run.save(directory, "new.json")}, {}), {}, {}, diff);
    EXPECT_THAT(diff.str(), testing::HasSubstr("Warning: New: The run was noisy"));
}

TEST(Warnings, UnrelatedRunsOrProgramsGetOne) {
    const auto warnings = [](std::optional<int> rank, std::optional<int> other_rank, const char* run,
                             const char* program) {
        std::vector<MadeRun> runs{MadeRun(10, rank), MadeRun(10, other_rank)};
        for (MadeRun& one : runs) one.parallel("sweep", {10, 10});
        runs[0].stored.token = "a.1";
        runs[1].stored.token = std::string(run) + ".2";
        runs[1].stored.process.program = program;
        return json_of(runs)["warnings"].dump();
    };
    EXPECT_EQ(warnings({}, {}, "a", "app"), "[]");  // It forked.
    EXPECT_EQ(warnings(0, 1, "b", "coupler"), "[]");
    EXPECT_THAT(warnings({}, {}, "b", "app"), testing::HasSubstr("2 different runs"));
    EXPECT_THAT(warnings(0, 0, "b", "app"), testing::HasSubstr("2 different runs"));
    EXPECT_THAT(warnings({}, {}, "a", "other"), testing::HasSubstr("different programs: app, other"));
}

}  // namespace
}  // namespace likwid_auto::test
