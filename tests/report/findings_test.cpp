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
         "locks", 3.75},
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
        {"fresh memory in every call", [](MadeRun& run) { even_team(run, 10).threads[0].page_faults = 3e6; },
         "page-faults", 3},
        {"our own cost", [](MadeRun& run) { even_team(run, 10).overhead_s = 2; }, "overhead", 2},
    });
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
    EXPECT_THAT(report_of({run}), testing::HasSubstr("   At: src/app.c:42\n   Next: Give the loop"));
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
