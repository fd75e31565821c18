// Totals over threads, contexts, groups and processes; the whole run's accounting; the tree.
#include <gmock/gmock.h>

#include <random>

#include "tests/report/made_run.h"

namespace likwid_auto::test {
namespace {

using core::RegionKind;

TEST(Merge, MetricsComeFromSummedEvents) {
    MadeRun run;
    auto& threads = run.parallel("sweep", {4, 4}).threads;
    threads[0].events = {{100.0}, {100.0}};
    threads[1].events = {{900.0}, {300.0}};
    const Json region = json_of({run})["regions"][0];
    EXPECT_EQ(region["events"], R"({"cycles": 1000, "instructions": 400})"_json);
    EXPECT_EQ(region["metrics"]["CPI"], 2.5);
}

TEST(Merge, OneUnknownOrEstimatedThreadMarksTheTotal) {
    MadeRun run;
    run.parallel("unknown", {4, 4}).threads[1].events[0] = {};
    run.parallel("estimated", {3, 3}).threads[1].events[0].coverage = 0.5;
    const Json regions = json_of({run})["regions"];
    EXPECT_EQ(regions[0]["events"], R"({"cycles": null, "instructions": 200})"_json);
    EXPECT_EQ(regions[0]["metrics"]["CPI"], nullptr);
    EXPECT_EQ(regions[1]["estimated"], R"({"cycles": 0.5, "CPI": 0.5})"_json);
    EXPECT_THAT(report_of({run}), testing::ContainsRegex("estimated [^\n]*~2 +~400 +200\n"));
}

TEST(Merge, RanksAddCallsAndKeepTheLongestTime) {
    std::vector<MadeRun> runs{MadeRun(9, 1), MadeRun(10, 0)};
    runs[0].parallel("sweep", {6, 4});
    runs[1].parallel("sweep", {2, 2});
    const Json report = json_of(runs);
    EXPECT_EQ(report["wall_s"], 10);
    EXPECT_EQ(each(report["processes"], "rank"), Json({0, 1}));
    const Json& region = report["regions"][0];
    EXPECT_EQ(Json({region["calls"], region["wall_s"], region["wall_mean_s"], region["wall_min_s"]}),
              Json({200, 6, 4, 2}));
    EXPECT_EQ(region["imbalance_s"], 1);
    EXPECT_EQ(each(region["threads"], "process"), Json({0, 0, 1, 1}));
    EXPECT_THAT(report_of(runs), testing::ContainsRegex("sweep [^\n]* 2 +2.000 +4.000 +6.000 +rank 1\n"));
}

TEST(Merge, ContextsShareRowsAndRecursionAddsOnlyCalls) {
    MadeRun run;
    run.parallel("sweep", {2, 2});
    run.parallel("sweep", {1, 1, 1});
    run.parallel("sweep", {1, 1}).recursive = true;
    const Json region = json_of({run})["regions"][0];
    EXPECT_EQ(Json({region["calls"], region["wall_s"], region["events"]["cycles"]}), Json({300, 3, 1000}));
    EXPECT_EQ(each(region["threads"], "calls"), Json({300, 300, 100}));
    EXPECT_EQ(each(region["threads"], "work_s"), Json({3, 3, 1}));
}

TEST(Merge, AMarkerOnTwoThreadsTakesAsLongAsTheSlower) {
    MadeRun run;
    run.marker("io", {2});
    run.marker("io", {3}).threads[0].thread = 1;
    run.marker("twins", {1, 1}).threads[1].thread = 0;
    const Json regions = json_of({run})["regions"];
    EXPECT_EQ(Json({regions[0]["calls"], regions[0]["wall_s"]}), Json({100, 3}));
    EXPECT_EQ(each(regions[1]["threads"], "thread"), Json({0, 0}));
}

TEST(Merge, GroupsDivideCallsButNotTheProgram) {
    MadeRun run;
    run.with_second_group(run.stored.regions[0]);
    run.with_second_group(run.parallel("sweep", {4, 4})).calls = 300;
    const Json regions = json_of({run})["regions"];
    EXPECT_EQ(each(regions, "calls"), Json({100, 300, 1, 1}));
    EXPECT_EQ(each(regions, "total_calls"), Json({400, 400, 1, 1}));
    EXPECT_EQ(each(regions, "share"), Json({0.25, 0.75, 1, 1}));
    EXPECT_EQ(each(regions, "total_wall_s"), Json({8, 8, 10, 10}));
}

TEST(Merge, AGroupGivenTwiceIsOne) {
    MadeRun run;
    run.with_second_group(run.stored.regions[0]);
    run.with_second_group(run.parallel("sweep", {4, 4}));
    run.stored.groups[1] = run.stored.groups[0];
    EXPECT_EQ(each(json_of({run})["regions"], "calls"), Json({200, 1}));
}

TEST(Merge, EachSocketOfEachHostCountsOnce) {
    std::vector<MadeRun> runs;
    for (int rank = 0; rank < 5; ++rank) {
        MadeRun& run = runs.emplace_back(10, rank);
        run.stored.machine.host = rank < 4 ? "n01" : "n02";
        run.stored.groups[0].events[0].socket_wide = true;
        run.stored.groups[0].metrics = {{"rate", "PMC0/time"}, {"own", "PMC1"}};
        auto& region = run.parallel("sweep", {2});
        region.threads[0].events[0] = {};
        region.sockets = {{rank % 2, {{1000.0}, {}}}};
    }
    const Json region = json_of(runs)["regions"][0];
    EXPECT_EQ(region["events"], R"({"cycles": 3000, "instructions": 500})"_json);
    EXPECT_EQ(region["metrics"]["rate"], 1500);
    EXPECT_EQ(region["socket_wide"], Json::array({"cycles", "rate"}));
    EXPECT_THAT(report_of(runs), testing::HasSubstr("* is socket-wide"));
}

TEST(Merge, ASocketsCountsAreThoseOfTheRankThatCountedThem) {
    const auto region_with = [](double others_s) {
        std::vector<MadeRun> runs;
        for (int rank = 0; rank < 12; ++rank) {
            MadeRun& run = runs.emplace_back(10, rank);
            run.stored.groups[0].events[0].socket_wide = true;
            auto& region = run.parallel("sweep", {rank == 5 ? 2 : others_s});
            region.threads[0].events[0] = {};
            region.sockets = {{0, {rank == 5 ? profile::Count{1000.0} : profile::Count{}, {}}}};
        }
        return Json(json_of(runs)["regions"][0]);
    };
    EXPECT_EQ(region_with(2.001)["events"]["cycles"], 1000);
    const Json outlasted = region_with(4);
    EXPECT_EQ(outlasted["events"]["cycles"], 2000);
    EXPECT_EQ(outlasted["estimated"]["cycles"], 0.5);
}

TEST(Merge, OneEventOnTwoCountersKeepsBothValues) {
    MadeRun run;
    run.stored.groups[0].events[1].name = "cycles";
    EXPECT_EQ(json_of({run})["regions"][0]["events"], R"({"cycles:PMC0": 200, "cycles:PMC1": 100})"_json);
}

TEST(Merge, NotesNameWhatIsMissingOnce) {
    std::vector<MadeRun> runs{MadeRun(1, 0), MadeRun(1, 1)};
    for (MadeRun& run : runs) run.stored.groups[0].events[0].unavailable = "no PMU";
    runs[1].stored.process.complete = false;
    runs[1].parallel("sweep", {1}).threads[0].cpu_s = 0.5;
    const Json report = json_of(runs);
    EXPECT_EQ(report["complete"], false);
    EXPECT_EQ(report["notes"], Json({"Incomplete: rank 1 ended without exit handlers.",
                                     "Threads were off their CPUs for 50.0% of their parallel work: asleep, in I/O, or "
                                     "displaced by other threads or load.",
                                     "cycles: no PMU"}));
}

TEST(Accounting, SplitsTheWallTime) {
    MadeRun run;
    auto& region = run.parallel("sweep", {6, 4});
    region.team_s[core::Category::lock] = 1.5;
    region.fork_s = 0.5;
    region.join_s = 0.25;
    region.wall_s = 8;
    run.parallel("nested", {3, 3}).in_team = true;
    run.region(RegionKind::gpu, "kernel", {9});
    EXPECT_EQ(json_of({run})["accounting"],
              Json({{"process", 0},
                    {"wall_s", 10},
                    {"serial_s", 2},
                    {"work_s", 5},
                    {"imbalance_s", 0.75},
                    {"lock_s", 1.5},
                    {"runtime_s", 0.75},
                    {"pthread_s", 0},
                    {"unmeasured", false},
                    {"team", 2},
                    {"parallel_efficiency", 0.6},
                    {"load_balance", 6.5 / 7.25},
                    {"speedup_limit", 6},
                    {"busy_cpus", 1},
                    {"parts",
                     R"({"serial_s": 2, "work_s": 5, "imbalance_s": 0.75, "lock_s": 1.5, "runtime_s": 0.75, "mpi_s": 0,
                      "blocked_s": 0, "profiler_s": 0})"_json}}));
}

TEST(Accounting, AlwaysAddsUp) {
    std::mt19937 random(4);
    std::uniform_real_distribution<double> seconds(0, 4);
    for (int round = 0; round < 50; ++round) {
        MadeRun run;
        for (int line = static_cast<int>(random() % 6); line > 0; --line) {
            auto& region = run.parallel("f", {seconds(random), seconds(random)}, line);
            region.team_s[core::Category::lock] = seconds(random);
            region.join_s = seconds(random);
        }
        run.region(RegionKind::thread, "helper", {seconds(random)});
        const Json accounting = json_of({run})["accounting"];
        double sum_s = 0;
        for (const char* part : {"serial_s", "work_s", "imbalance_s", "lock_s", "runtime_s"}) {
            EXPECT_GE(accounting[part], 0);
            sum_s += accounting[part].get<double>();
        }
        EXPECT_NEAR(sum_s, 10, 1e-9);
    }
}

TEST(Tree, ASerialMarkerRollsUpTheOtherThreads) {
    MadeRun run;
    auto& outer = run.marker("solve", {9});
    outer.threads[0].events = {{1000.0}, {700.0}};
    run.parallel("small", {1, 1}).parent = outer.context;
    auto& large = run.parallel("large", {5, 5, 5});
    large.parent = outer.context;
    auto& inner = run.marker("inner", {4, 4, 4});
    inner.parent = large.context;
    inner.in_team = true;
    const Json report = json_of({run});
    EXPECT_EQ(each(report["tree"], "name"), Json({"solve", "large (app.c:42)", "inner", "small (app.c:42)"}));
    EXPECT_EQ(each(report["tree"], "parent"), Json({nullptr, 0, 1, 0}));
    EXPECT_EQ(each(report["tree"], "self_s"), Json({3, 1, 4, 1}));
    EXPECT_EQ(report["regions"][0]["events"]["cycles"], 1000);
    EXPECT_EQ(report["tree"][0]["all_threads"][0]["events"], R"({"cycles": 1600, "instructions": 1000})"_json);
    EXPECT_EQ(report["tree"][0]["all_threads"][0]["metrics"]["CPI"], 1.6);
    EXPECT_THAT(report_of({run}), testing::ContainsRegex("\n  with all threads +1.600 +1600 +1000\n"));
}

TEST(Tree, ARollUpOverRotatingGroupsIsAnEstimate) {
    MadeRun run;
    const int outer = run.marker("solve", {9}).context;
    auto& region = run.parallel("sweep", {4, 4});
    region.parent = outer;
    run.with_second_group(region);
    const Json rolled = json_of({run})["tree"][0]["all_threads"];
    EXPECT_EQ(each(rolled, "group"), Json::array({"CPI"}));
    EXPECT_EQ(rolled[0]["events"]["cycles"], 600);
    EXPECT_EQ(rolled[0]["estimated"]["cycles"], 0.5);
}

}  // namespace
}  // namespace likwid_auto::test
