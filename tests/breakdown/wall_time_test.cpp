// Each second counts once, and in its place, on real programs. Sleeps give lower bounds, which hold under any load.
#include <csignal>

#include "tests/breakdown/report_json.h"

namespace likwid_auto::test {
namespace {

class Seconds : public OnRuntime {
protected:
    static Json report_of(const std::string& scenario) { return report_on({program("wall_time"), scenario}); }
    static double part(const Json& report, const char* key) {
        return seconds_in(report.at("accounting").at("parts"), key);
    }
};

TEST_P(Seconds, TeamsOfTwoThreadsThatOverlapLeaveTheSerialCode) {
    const Json report = report_of("overlap");
    EXPECT_THAT(part(report, "serial_s"), lasts_at_least(0.1));
    EXPECT_EQ(report.at("accounting").at("parallel_efficiency"), nullptr);
}

TEST_P(Seconds, ATeamOfOneIsSerialAndShowsTheTeamInside) {
    const Json report = report_of("team_of_one");
    EXPECT_THAT(part(report, "serial_s"), lasts_at_least(0.1));
    EXPECT_THAT(part(report, "work_s"), lasts_at_least(0.025));
    EXPECT_EQ(region_in(report, "team_of_one").at("imbalance_s"), 0);
    EXPECT_EQ(report.at("accounting").at("team"), 2);
    EXPECT_LT(seconds_in(report.at("accounting"), "speedup_limit"), 10);
}

TEST_P(Seconds, ACombinedTeamsConstructIsOneCall) {
    const Json report = report_of("league");
    EXPECT_EQ(region_in(report, "league").at("calls"), 1);
    EXPECT_LE(seconds_in(region_in(report, "league"), "wall_s"), seconds_in(report, "wall_s"));
    EXPECT_THAT(part(report, "work_s"), lasts_at_least(0.05));
}

TEST_P(Seconds, AReductionsCombinerIsWork) {
    const Json region = region_in(report_of("combiner"), "combiner");
    EXPECT_THAT(8 * seconds_in(region, "team_work_s"), lasts_at_least(0.07));
}

TEST_P(Seconds, EventsCountOnAfterTheProgramTurnsItsOwnOff) {
    SKIP_WITHOUT_PERF_EVENT();
    EXPECT_NEAR(region_in(report_of("events_off"), "events_off").at("events").at("page-faults"), 1000, 20);
}

TEST_P(Seconds, AMarkerThatOutlivesARegionIsNotItsChildAndHasNoKnownWait) {
    const Json report = report_of("long_marker");
    const Json marker = region_in(report, "kernel");
    EXPECT_EQ(marker.at("threads").at(0).at("wait_s"), nullptr);
    std::vector<Json> parents;
    for (const Json& node : report.at("tree")) {
        if (node.at("id") == marker.at("id")) parents.push_back(node.at("parent"));
    }
    EXPECT_THAT(parents, testing::ElementsAre(Json()));
}

TEST_P(Seconds, OpenCallsOfAKilledProgramShowHowLongTheyHadRun) {
    const Scratch directory;
    EXPECT_EQ(run({built("bin/likwid-auto"), "-o", "report.json", program("wall_time"), "killed"}, {}, directory.path())
                  .status,
              128 + SIGKILL);
    const Json report = Json::parse(read_file(directory / "report.json"));
    for (const char* name : {"killed", "die_later", "all"}) {
        const Json region = region_in(report, name);
        EXPECT_EQ(region.at("open_calls"), 1) << name;
        EXPECT_EQ(region.at("open_s"), region.at("wall_s"));
        EXPECT_THAT(seconds_in(region, "wall_s"),
                    testing::AllOf(lasts_at_least(0.1), lasts_at_most(seconds_in(report, "wall_s"))));
    }
    EXPECT_THAT(part(report, "work_s"), lasts_at_least(0.1));
}

TEST_P(Seconds, ADiffOfOneBinaryMatchesEachRegionWithItself) {
    const Profiled before({program("wall_time"), "two_regions"});
    const Profiled after({program("wall_time"), "two_regions"}, {{"SECOND", "1"}});
    const Json diff = Json::parse(
        run({built("bin/likwid-auto-report"), "--json", "--diff", before.directory.path(), after.directory.path()})
            .out);
    std::map<bool, Json> status_by_being_first;
    for (const Json& region : diff.at("regions")) {
        if (region.at("kind") == "parallel")
            status_by_being_first[region.at("line") == line_marked("wall_time.c", "/* first */")] = region.at("status");
    }
    EXPECT_EQ(status_by_being_first, (std::map<bool, Json>{{true, "matched"}, {false, "new"}}));
}

TEST_P(Seconds, EachInstantiationAndEachStdThreadHasItsRow) {
    const Json report = report_on({program("callables")});
    EXPECT_EQ(region_in(report, "sweep<1>").at("calls"), 3);
    EXPECT_EQ(region_in(report, "sweep<2>").at("calls"), 1);
    EXPECT_EQ(region_in(report, "load").at("threads").at(0).at("name"), "loader");
    EXPECT_EQ(region_in(report, "store").at("threads").at(0).at("name"), nullptr);
    EXPECT_EQ(constructs_of(region_in(report, "store"), "mutex").at(0).at("line"),
              line_marked("callables.cpp", "/* guard */"));
    const auto is_lambdas = [](const Json& region) {
        return region.at("kind") == "thread" && region.at("line") == line_marked("callables.cpp", "/* lambda */");
    };
    EXPECT_EQ(std::ranges::count_if(report.at("regions"), is_lambdas), 1);
}

INSTANTIATE_TEST_SUITE_P(Runtimes, Seconds, testing::Values("gcc", "clang"), runtime_name);

TEST(SecondsOnLibgomp, TargetTasksThatRunOnTheHostAreWork) {
    const Json region = region_in(report_on({subject("wall_time_gcc"), "target_tasks"}), "target_tasks");
    EXPECT_THAT(2 * seconds_in(region, "team_work_s"), lasts_at_least(0.1));
}

TEST(SecondsOnLibomp, ATeamThatWaitsForHelperThreadsIsNotToldToShareItsWork) {
    const Json report = report_on({subject("wall_time_clang"), "target_tasks"});
    if (constructs_of(region_in(report, "target_tasks"), "task").at(0).at("time_s") > 0)
        GTEST_SKIP() << "this libomp runs target tasks in their team";
    for (const Json& finding : report.at("findings"))
        EXPECT_THAT(finding.at("kind"), testing::Not(testing::AnyOf("single", "imbalance")));
    EXPECT_THAT(report.at("unseen"), testing::Contains("tasks that their team did not run"));
}

TEST(SecondsAtTheStart, TheMainThreadCountsOnceAfterAConstructorHasStartedAThread) {
    SKIP_WITHOUT_PERF_EVENT();
    const Scratch directory;
    run({built("bin/likwid-auto"), "-o", "report.json", subject("wall_time_gcc"), "busy"},
        {{"LD_PRELOAD", subject("early_thread.so")}}, directory.path());
    const Json report = Json::parse(read_file(directory / "report.json"));
    const Json program = region_in(report, "wall_time_gcc");
    EXPECT_EQ(program.at("threads").size(), 3);
    // The kernel's own total for the process. A hypervisor's stolen time can be in one and not in the other.
    const double process_s = seconds_in(report.at("accounting"), "busy_cpus") * seconds_in(report, "wall_s");
    EXPECT_NEAR(seconds_in(program.at("events"), "task-clock") * 1e-9, process_s, 0.3 * process_s);
}

TEST(SecondsAtTheStart, ASlowCollectorsTimeIsOurs) {
    namespace fs = std::filesystem;
    const Scratch tree;
    fs::create_directory(tree / "lib");
    fs::copy_file(built("lib/liblikwid_auto.so"), tree / "lib/liblikwid_auto.so");
    fs::permissions(tree.write("libexec/likwid-auto-collector",
                               "#!/bin/sh\nsleep 0.2; exec '" + built("libexec/likwid-auto-collector") + "'\n"),
                    fs::perms::owner_all);
    run({subject("constructs_gcc"), "combined"},
        {{"LD_PRELOAD", tree / "lib/liblikwid_auto.so"}, {"LIKWID_FILEPATH", "out.txt"}}, tree.path());
    const Json report = Json::parse(read_results(tree / "out.txt").json);
    EXPECT_THAT(seconds_in(report.at("accounting").at("parts"), "profiler_s"), lasts_at_least(0.2));
}

}  // namespace
}  // namespace likwid_auto::test
