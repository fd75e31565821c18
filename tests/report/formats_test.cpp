// The table, the CSV and LIKWID's layouts; filters and sorting.
#include <gmock/gmock.h>

#include <random>

#include "support/text.h"
#include "support/unicode.h"
#include "tests/report/made_run.h"

namespace likwid_auto::test {
namespace {

using core::RegionKind;
using report::Format;
using testing::HasSubstr;
using testing::Not;

report::Options options_in(Format format) {
    report::Options options;
    options.format = format;
    return options;
}

MadeRun two_thread_marker(const std::string& tag) {
    MadeRun run;
    run.stored.regions.clear();
    run.marker(tag, {2, 0.5}).threads[1].events = {{1e9}, {3e9}};
    return run;
}

TEST(Table, LeadsWithTheFindingsAndPutsSleepingThreadsLast) {
    MadeRun run;
    run.region(RegionKind::thread, "helper", {10}).threads[0].cpu_s = 0;
    run.region(RegionKind::gpu, "kernel", {0.00004});
    run.parallel("sweep", {9, 8.5}).mean_s = 0.09;
    EXPECT_EQ(report_of({run}), R"(app: 10.000 s, 2 threads, on n01

No findings
Checked: imbalance, locks, short regions, shared CPUs, serial code, our own overhead. Not seen: how
fast the work itself runs; threads that wait by spinning; loops, tasks and pthread waits, which this
profile lacks; page faults; other load.

Where the time went  Time [s]  Run [%]
Serial                  1.000     10.0  ###
Parallel work           8.750     87.5  ##########################
Imbalance               0.250      2.5  #
1.0 CPUs busy on average, parallel efficiency 92.5%, load balance 97.2%, speed-up limit 18.5x

Region            Kind      Time [s]  Run [%]  Calls  Threads  Per call  Imbalance [s]
sweep (app.c:42)  parallel     9.000     90.0    100        2   90.0 ms          0.250
kernel            gpu        0.00004     <0.1    100        1
app               program     10.000    100.0      1        1
100 threads slept through their lives: helper

Group CPI
Region            CPI  cycles  instructions
sweep (app.c:42)    2     400           200
kernel              2     200           100
app                 2     200           100
--full shows every section and row.
)");
}

TEST(Table, FitsAnyWidthAndKeepsNumbersWhole) {
    MadeRun run;
    auto& region = run.parallel("求解_" + std::string(300, 'x'), {9, 1});
    region.calls = 123456789012;
    region.threads[0].events[0] = {987654321098765.0};
    run.marker("\033[2J\nwiped", {1}).parent = region.context;
    report::Options options;
    options.threads = true;
    for (options.width = 40; options.width < 200; options.width += 13) {
        const std::string text = report_of({run}, options);
        for (const auto line : split(text, '\n')) ASSERT_LE(display_width(line), options.width) << line;
        EXPECT_THAT(text, testing::AllOf(HasSubstr(" 123456789012"), HasSubstr(" 987,654,321,098,965"),
                                         Not(HasSubstr("\033"))));
    }
}

TEST(Table, ShowsAScreenfulUnlessAskedForAll) {
    MadeRun run;
    for (int i = 0; i < 30; ++i) run.marker("tag" + std::to_string(i), {1.0 / (i + 1)});
    EXPECT_THAT(report_of({run}), testing::AllOf(HasSubstr("... and 10 more"), Not(HasSubstr("tag20"))));
    report::Options options;
    options.top = 0;
    EXPECT_THAT(report_of({run}, options), HasSubstr("tag29"));
}

TEST(Selection, FiltersAndSorts) {
    std::vector<MadeRun> runs{MadeRun(10, 0), MadeRun(10, 1)};
    runs[0].marker("Solve", {5});
    runs[0].parallel("sweep", {4, 1}).threads[0].events[0] = {900.0};
    runs[1].marker("io", {1}).calls = 999;
    const auto names = [&](auto choose) {
        report::Options options;
        choose(options);
        return each(json_of(runs, options)["regions"], "name");
    };
    const std::string sweep = "sweep (app.c:42)";
    EXPECT_EQ(names([](auto&) {}), Json({"Solve", sweep, "io", "app"}));
    EXPECT_EQ(names([](auto& options) { options.sort = "calls"; }), Json({"io", "Solve", sweep, "app"}));
    EXPECT_EQ(names([](auto& options) { options.sort = "cpi"; }), Json({sweep, "Solve", "io", "app"}));
    EXPECT_EQ(names([](auto& options) { options.regions = {"solv", "s*p"}; }), Json::array({"Solve", sweep}));
    EXPECT_EQ(names([](auto& options) { options.kinds = {RegionKind::marker}; }), Json::array({"Solve", "io"}));
    EXPECT_EQ(names([](auto& options) { options.ranks = {1}; }), Json::array({"io", "app"}));
    EXPECT_EQ(names([](auto& options) { options.top = 1; }), Json::array({"Solve"}));
    report::Options options;
    options.metrics = {"instr"};
    EXPECT_EQ(json_of(runs, options)["regions"][0]["events"], R"({"instructions": 100})"_json);
}

TEST(Csv, IsOneTableAndNoTagIsAFormula) {
    MadeRun run = two_thread_marker("=SUM(1,\"2\")\nx");
    run.stored.regions[0].threads[0].events[1] = {};
    auto options = options_in(Format::csv);
    const std::string start = "\"'=SUM(1,\"\"2\"\")\nx\",marker,,,,,CPI,";
    EXPECT_EQ(report_of({run}, options),
              "region,kind,function,file,line,module,group,processes,threads,calls,share,wall_s,wall_min_s,wall_mean_s,"
              "shortest_s,mean_s,longest_s,imbalance_s,team_lock_s,team_blocked_s,cycles,instructions,CPI,estimated,"
              "socket_wide\n" +
                  start + "1,2,100,1,2,2,2,,,,,,,1000000200,,,,\n");
    options.threads = true;
    EXPECT_THAT(report_of({run}, options),
                testing::EndsWith(start + "0,,n01,1,1,100,0.5,,,,,,1000000000,3000000000,0.3333333333333333,,\n"));
    for (const std::string tag : {"+1", "-1", "@x", " =1"}) {
        EXPECT_THAT(report_of({two_thread_marker(tag)}, options), HasSubstr("\n'" + tag + ','));
    }
}

TEST(Likwid, TablesHaveItsLayout) {
    const std::string text = report_of({two_thread_marker("solve")}, options_in(Format::likwid));
    EXPECT_THAT(text, HasSubstr("CPU name:\tSome CPU\nCPU type:\tzen4\nCPU clock:\t2.00 GHz\n"));
    EXPECT_THAT(text, HasSubstr(R"(
Region solve, Group 1: CPI
+-------------------+------------+------------+
|    Region Info    | HWThread 0 | HWThread 1 |
+-------------------+------------+------------+
| RDTSC Runtime [s] |   2.000000 |   0.500000 |
|     call count    |        100 |        100 |
+-------------------+------------+------------+
)"));
    EXPECT_THAT(text, HasSubstr("| CPI STAT | 2.3333 | 0.3333 |   2 | 1.1667 |\n"));
}

TEST(Likwid, CsvHasItsLayout) {
    EXPECT_EQ(report_of({two_thread_marker("a,b")}, options_in(Format::likwid_csv)), R"(STRUCT,Info,3,,,
CPU name:,Some CPU,,,,
CPU type:,zen4,,,,
CPU clock:,2.00 GHz,,,,
TABLE,Region a_b,Group 1 Raw,CPI,2,
Region Info,HWThread 0,HWThread 1,,,
RDTSC Runtime [s],2.000000,0.500000,,,
call count,100,100,,,
Event,Counter,HWThread 0,HWThread 1,,
cycles,PMC0,200,1000000000,,
instructions,PMC1,100,3000000000,,
TABLE,Region a_b,Group 1 Raw STAT,CPI,2,
Event,Counter,Sum,Min,Max,Avg
cycles STAT,PMC0,1000000200,200,1000000000,500000100
instructions STAT,PMC1,3000000100,100,3000000000,1500000050
TABLE,Region a_b,Group 1 Metric,CPI,1,
Metric,HWThread 0,HWThread 1,,,
CPI,2,0.3333,,,
TABLE,Region a_b,Group 1 Metric STAT,CPI,1,
Metric,Sum,Min,Max,Avg,
CPI STAT,2.3333,0.3333,2,1.1667,
)");
}

TEST(Likwid, ASocketsCountGoesToItsFirstThread) {
    MadeRun run;
    run.stored.groups[0].events[0].socket_wide = true;
    run.stored.groups[0].metrics = {{"rate", "PMC0/time"}};
    auto& region = run.parallel("sweep", {1, 2, 1, 1});
    for (auto& row : region.threads) row.events[0] = {};
    region.sockets = {{0, {{10.0}, {}}}, {1, {{30.0}, {}}}};
    const std::string text = report_of({run}, options_in(Format::likwid_csv));
    EXPECT_THAT(text, testing::AllOf(HasSubstr("\ncycles,PMC0,10,-,30,-\n"), HasSubstr("\nrate STAT,20,")));
}

TEST(Formats, AllSurviveExtremeNumbers) {
    std::mt19937 random(5);
    const auto extreme = [&] { return std::array{0.0, 5e-324, 1e-9, 1.0, 1e19, 1e308}.at(random() % 6); };
    for (int round = 0; round < 40; ++round) {
        MadeRun run(extreme());
        const int outer = run.marker("outer", {extreme()}).context;
        auto& region = run.parallel("sweep", {extreme(), extreme()});
        region.parent = outer;
        region.calls = std::array<std::uint64_t, 3>{0, 1, UINT64_MAX}.at(random() % 3);
        for (double* seconds : {&region.team_s[core::Category::work], &region.team_s[core::Category::imbalance],
                                &region.team_s[core::Category::lock], &region.fork_s, &region.overhead_s})
            *seconds = extreme();
        region.threads[0].events[0] = {extreme()};
        region.threads.resize(random() % 3);
        for (const Format format : {Format::table, Format::likwid, Format::likwid_csv, Format::csv}) {
            auto options = options_in(format);
            options.threads = true;
            EXPECT_THAT(report_of({run}, options), Not(testing::ContainsRegex("[^a-z](nan|inf)")));
        }
        EXPECT_EQ(json_of({run})["regions"].size(), 3U);
    }
}

TEST(Formats, AllTakeAProfileWithoutRegions) {
    MadeRun run;
    run.see_inside(1);
    run.stored.regions.clear();
    EXPECT_THAT(report_of({run}), HasSubstr("No regions."));
    EXPECT_EQ(json_of({run})["findings"], Json::array());
    EXPECT_THAT(report_of({run}, options_in(Format::html)), HasSubstr("</html>"));
}

TEST(Formats, AllShowAGpuRegionByDevice) {
    MadeRun run;
    auto& row = run.region(RegionKind::gpu, "kernel", {1}).threads[0];
    std::tie(row.thread, row.cpu) = std::pair(3, -1);
    EXPECT_EQ(json_of({run})["regions"][0]["threads"][0]["thread"], 3);
    EXPECT_THAT(report_of({run}, options_in(Format::likwid)), HasSubstr(" GPU 3 |"));
    EXPECT_THAT(report_of({run}, options_in(Format::csv)), HasSubstr("\nkernel,gpu,"));
}

}  // namespace
}  // namespace likwid_auto::test
