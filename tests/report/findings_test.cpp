#include <gmock/gmock.h>

#include <functional>

#include "tests/report/made_run.h"

namespace likwid_auto::test {
namespace {

using core::RegionKind;

struct FindingCase {
    const char* situation;
    std::function<void(MadeRun&)> arrange;  // The run takes 10 s.
    const char* kind = nullptr;             // The kind of its only finding, or null if it must have none.
    double saving_s = 0;
};

/// Two threads that each work this long in a region of 10 s. The caller says where the rest goes.
profile::Region& even_team(MadeRun& run, double work_s) {
    auto& region = run.parallel("sweep", {work_s, work_s});
    region.wall_s = 10;
    return region;
}

/// In each pass thread 0 is busy for `primary_s`, and the other thread for `other_s`, which is less.
profile::Construct stretch(core::ConstructKind kind, double primary_s, double other_s) {
    const double wait_s = (primary_s - other_s) / 2;
    return {.kind = kind,
            .name = "it",
            .file = "src/app.c",
            .line = 50,
            .calls = 10,
            .time_s = primary_s,
            .wait_s = wait_s,
            .imbalance_s = wait_s,
            .longest_s = primary_s,
            .primary_s = primary_s};
}

profile::Region& team_with(MadeRun& run, const std::vector<double>& work_s, const profile::Construct& construct) {
    auto& region = run.parallel("sweep", work_s);
    region.constructs = {construct};
    run.stored.process.wall_s = region.wall_s;
    run.see_inside(2 * region.wall_s);
    return region;
}

void team_with_lock(MadeRun& run, core::ConstructKind kind) {
    auto& region = even_team(run, 6);
    region.team_s[core::Category::lock] = 4;
    region.constructs = {{.kind = kind, .name = "it", .calls = 10, .time_s = 8, .wait_s = 8}};
}

void expect_findings(const std::vector<FindingCase>& cases) {
    for (const auto& [situation, arrange, kind, saving_s] : cases) {
        SCOPED_TRACE(situation);
        MadeRun run;
        arrange(run);
        const Json findings = json_of({run})["findings"];
        EXPECT_EQ(each(findings, "kind"), kind == nullptr ? Json::array() : Json::array({kind}));
        if (findings.size() == 1) {
            EXPECT_NEAR(findings[0]["saving_s"], saving_s, 1e-6);
        }
    }
}

TEST(Findings, EachFaultHasOneWithItsSaving) {
    expect_findings({
        {"one slow thread",
         [](MadeRun& run) {
             run.parallel("sweep", {10, 4});
         },
         "imbalance", 3},
        {"the slow thread changes", [](MadeRun& run) { even_team(run, 7).team_s[core::Category::imbalance] = 3; },
         "imbalance", 3},
        {"sleeping is the work",
         [](MadeRun& run) {
             for (auto& row : run.parallel("sweep", {10, 4}).threads) row.cpu_s = 0.01;
         },
         "imbalance", 3},
        {"no counters",
         [](MadeRun& run) {
             for (auto& row : run.parallel("sweep", {10, 4}).threads) row.cpu_s.reset();
         },
         "imbalance", 3},
        {"a slow thread on a busy machine",
         [](MadeRun& run) {
             for (auto& row : run.parallel("sweep", {10, 4}).threads) row.cpu_s = row.seconds[core::Activity::work] / 4;
         },
         "imbalance", 0.75},
        {"half is serial",
         [](MadeRun& run) {
             run.parallel("sweep", {5, 5, 5, 5});
         },
         "serial", 3.75},
        {"a hot lock", [](MadeRun& run) { even_team(run, 6).team_s[core::Category::lock] = 4; }, "locks", 4},
        {"threads queue for a lock, and then wait for the last one in the closing barrier",
         [](MadeRun& run) {
             auto& region = run.parallel("sweep", std::vector<double>(4, 2.5));
             region.wall_s = 10;
             region.team_s[core::Category::lock] = region.team_s[core::Category::imbalance] = 3.75;
         },
         "locks", 7.5},
        {"tiny calls",
         [](MadeRun& run) {
             auto& region = even_team(run, 4);
             region.calls = 4'000'000;
             region.fork_s = region.team_s[core::Category::imbalance] = region.join_s = 3;
         },
         "short-region", 6},
        {"two threads pinned to one CPU",
         [](MadeRun& run) {
             run.stored.process.pinned_to = {1, 1};
             for (auto& row : even_team(run, 10).threads) std::tie(row.cpu, row.cpu_s) = std::pair(1, 5);
         },
         "shared-cpu", 5},
        {"more threads than CPUs",
         [](MadeRun& run) {
             for (auto& row : run.parallel("sweep", std::vector<double>(8, 10)).threads) row.cpu_s = 5;
         },
         "shared-cpu", 5},
        {"restless threads", [](MadeRun& run) { even_team(run, 10).threads[1].migrations = 20'000; }, "migration", 2},
        {"fresh memory in every call, on two threads",
         [](MadeRun& run) {
             even_team(run, 10);
             run.see_inside(20);
             run.stored.usage = {20, 15, 2e6, 1e5, 2e-6, 0.5e-6, {}, {}};
             run.stored.regions[0].threads[0].page_faults = 1e6;
         },
         "page-faults", 1.9e6 * (1e-6 + 0.5e-6)},
        {"a slow single block",
         [](MadeRun& run) {
             team_with(run, {7.5, 2.5}, stretch(core::ConstructKind::single, 5, 0));
         },
         "single", 2.5},
        {"GCC's master and a barrier",
         [](MadeRun& run) {
             team_with(run, {7.5, 2.5}, stretch(core::ConstructKind::stretch, 5, 0));
         },
         "single", 2.5},
        {"an uneven stretch in which both work",
         [](MadeRun& run) {
             team_with(run, {10, 5}, stretch(core::ConstructKind::stretch, 10, 5));
         },
         "imbalance", 2.5},
        {"tiny tasks",
         [](MadeRun& run) {
             team_with(run, {10, 10},
                       {.kind = core::ConstructKind::task, .name = "task", .calls = 16'000'000, .time_s = 8});
         },
         "small-tasks", 8},
        {"ordered", [](MadeRun& run) { team_with_lock(run, core::ConstructKind::ordered); }, "ordered", 4},
        {"two of eight threads take turns, on four CPUs",
         [](MadeRun& run) {
             auto& region =
                 team_with(run, {5, 5, 0, 0, 0, 0, 0, 0},
                           {.kind = core::ConstructKind::ordered, .name = "it", .calls = 2, .time_s = 5, .wait_s = 5});
             region.threads[1].seconds[core::Activity::lock] = 5;
             region.team_s = {{1.25, 8.125, 0.625}};
             run.stored.process.wall_s = region.wall_s = 10;
             run.see_inside(10);
             run.stored.regions[0].threads[0].preempted_s = 0;
             region.sync_s = 3.5;  // So that the six idle threads give no second finding.
         },
         "ordered", 5},
        {"an rwlock in a team", [](MadeRun& run) { team_with_lock(run, core::ConstructKind::rwlock); }, "mutex", 4},
        {"our own cost", [](MadeRun& run) { even_team(run, 10).overhead_s = 2; }, "overhead", 2},
    });
}

TEST(Findings, OurCostInARegionsLocksIsNotBlamedOnItsCalls) {
    MadeRun run;
    auto& region = even_team(run, 10);
    region.overhead_s = 2;
    region.constructs = {{.kind = core::ConstructKind::lock, .name = "it", .calls = 50'000'000}};
    const Json finding = json_of({run})["findings"].at(0);
    EXPECT_EQ(finding["kind"], "overhead");
    EXPECT_THAT(finding["next_step"].get<std::string>(), testing::HasSubstr("LIKWID_AUTO_EXCLUDE"));
}

TEST(Findings, TakingAFreeLockVeryOftenIsNoQueue) {
    const auto kinds_with = [](std::uint64_t calls) {
        MadeRun run;
        team_with_lock(run, core::ConstructKind::lock);
        run.stored.regions.back().constructs.at(0).calls = calls;
        return each(json_of({run})["findings"], "kind");
    };
    EXPECT_EQ(kinds_with(200'000'000), Json::array());  // 40 ns each.
    EXPECT_EQ(kinds_with(40'000'000), Json::array({"locks"}));
}

TEST(Findings, AWellBehavedProgramHasNone) {
    expect_findings({
        {"balanced, with jitter",
         [](MadeRun& run) {
             run.parallel("sweep", {9.5, 8.5});
         }},
        {"an unbalanced region that hardly matters",
         [](MadeRun& run) {
             run.parallel("sweep", {9, 9});
             run.parallel("setup", {0.8, 0.1});
         }},
        {"another process took one thread's CPU",
         [](MadeRun& run) {
             run.parallel("sweep", {10, 5}).threads[0].cpu_s = 5;
         }},
        {"a busy machine pushed both threads onto one CPU",
         [](MadeRun& run) {
             for (auto& row : even_team(run, 10).threads)
                 std::tie(row.cpu, row.cpu_s, row.migrations) = std::tuple(1, 5, 0);
         }},
        {"a dynamic schedule made up for a disturbed thread",
         [](MadeRun& run) {
             auto& region = even_team(run, 7.5);
             region.team_s[core::Category::imbalance] = 2.5;
             region.threads[1].cpu_s = 2;
         }},
        {"many threads that only sleep",
         [](MadeRun& run) {
             for (auto& row : run.parallel("sweep", std::vector<double>(8, 10)).threads) row.cpu_s = 0.01;
         }},
        {"memory is touched once",
         [](MadeRun& run) {
             run.stored.process.wall_s = 0.4;
             auto& region = run.parallel("fill", {0.4, 0.4});
             region.calls = 1;
             region.threads[0].page_faults = 80'000;
         }},
        {"a hiccup in a brief region",
         [](MadeRun& run) {
             run.stored.process.wall_s = 0.3;
             run.parallel("triad", {0.26, 0.16});
         }},
        {"start-up in a very short run",
         [](MadeRun& run) {
             run.stored.process.wall_s = 0.1;
             run.parallel("sweep", {0.02, 0.02});
         }},
        {"the time goes to pthreads",
         [](MadeRun& run) {
             run.parallel("setup", {0.1, 0.1});
             run.region(RegionKind::thread, "worker", {9, 9});
         }},
        {"only markers", [](MadeRun& run) { run.marker("solve", {9}); }},
        {"one thread", [](MadeRun& run) { run.parallel("sweep", {3}); }},
        {"a filter hid the main region",
         [](MadeRun& run) {
             run.parallel("setup", {1, 1});
             run.stored.process.partial = true;
         }},
        {"killed inside a long call",
         [](MadeRun& run) {
             run.parallel("sweep", {1, 1}).open = true;
         }},
    });
}

TEST(Findings, AreRankedAndSayWhereAndWhatNext) {
    MadeRun run;
    run.parallel("sweep", {6, 2});
    run.marker("read input", {3});
    run.region(RegionKind::thread, "idle helper", {10}).threads[0].cpu_s = 0;
    const Json findings = json_of({run})["findings"];
    EXPECT_EQ(
        each(findings, "text"),
        Json::array({"sweep (app.c:42): thread 0 works 1.5x as long as the mean; balancing could save 2.000 s (20%)",
                     "read input: 30.0% of the run is serial code under this marker; running that on 2 threads could "
                     "save 1.500 s (15%)"}));
    EXPECT_THAT(report_of({run}), testing::HasSubstr("   At: src/app.c:42\n   Next: The cause is not known."));
}

TEST(Findings, AdviseAScheduleOnlyForAnUnevenStaticLoop) {
    using core::Schedule;
    const auto advice = [](core::ConstructKind kind, Schedule schedule) {
        MadeRun run;
        team_with(run, {10, 5}, stretch(kind, 10, 5)).constructs[0].schedule = schedule;
        const Json finding = json_of({run}).at("findings").at(0);
        EXPECT_EQ(finding.at("line"), 50);
        return finding.at("next_step").get<std::string>();
    };
    using testing::HasSubstr;
    EXPECT_THAT(advice(core::ConstructKind::loop, Schedule::fixed), HasSubstr("schedule(dynamic"));
    EXPECT_THAT(advice(core::ConstructKind::loop, Schedule::balanced), Not(HasSubstr("schedule")));
    EXPECT_THAT(advice(core::ConstructKind::loop, Schedule::unknown), HasSubstr("not known"));
    EXPECT_THAT(advice(core::ConstructKind::sections, Schedule::unknown), HasSubstr("not known"));
}

TEST(Findings, HaveOneNumberForImbalanceWithTheTableAndTheBreakdown) {
    MadeRun run;
    auto& region = team_with(run, {10, 4}, stretch(core::ConstructKind::loop, 10, 4));
    region.join_s = 0.25;
    region.sync_s = 0.5;
    const Json report = json_of({run});
    EXPECT_EQ(report["regions"][0]["imbalance_s"], 3);  // The released key has the runtime's part too.
    for (const Json& seconds : {report["regions"][0]["net_imbalance_s"], report["accounting"]["imbalance_s"],
                                report["findings"][0]["saving_s"]})
        EXPECT_EQ(seconds, 2.25);
    EXPECT_THAT(report_of({run}), testing::AllOf(testing::HasSubstr("The imbalance is 2.250 s"),
                                                 testing::ContainsRegex("\nImbalance +2.250"),
                                                 testing::ContainsRegex("\nsweep .* 2.250")));
}

TEST(Findings, ThatAFilterHidesGetAWarning) {
    MadeRun run;
    run.parallel("sweep", {9, 2});
    run.parallel("setup", {1, 1});
    report::Options options;
    options.regions = {"setup"};
    EXPECT_EQ(json_of({run}, options)["warnings"], Json({"The filters hide 1 finding."}));
    EXPECT_THAT(report_of({run}, options), testing::Not(testing::HasSubstr("No findings")));
}

TEST(Findings, CoverRanks) {
    std::vector<MadeRun> runs{MadeRun(10, 0), MadeRun(10, 1)};
    runs[0].parallel("sweep", {10, 10});
    runs[1].parallel("sweep", {2, 2});
    EXPECT_EQ(each(json_of(runs)["findings"], "text"),
              Json::array({"sweep (app.c:42): rank 0 takes 1.7x as long as the mean of the ranks; balancing could save "
                           "4.000 s (40%)"}));

    runs = {MadeRun(10, 0), MadeRun(10, 1)};
    for (MadeRun& run : runs) {
        run.stored.process.pinned_to = {0, 1};
        for (auto& row : even_team(run, 10).threads) row.cpu_s = 5;
    }
    EXPECT_THAT(report_of(runs), testing::HasSubstr("4 threads share 2 CPUs"));
}

}  // namespace
}  // namespace likwid_auto::test
