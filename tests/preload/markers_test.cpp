// Explicit marker calls, in programs linked with us and in programs linked with LIKWID.
#include <filesystem>
#include <set>
#include <sstream>

#include "tests/preload/subjects.h"

namespace likwid_auto::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

/// The parameter says which library the program is linked with. With "ours" it needs no preload, and with "likwid" it
/// does.
class Markers : public OnRuntime {
protected:
    void SetUp() override {
        if (!std::filesystem::exists(program("markers"))) GTEST_SKIP() << "Debian's likwid is not installed";
    }

    Results run_scenario(const std::string& scenario, Environment environment = {}) {
        environment = passive(environment);
        environment["LIKWID_FILEPATH"] = "out.txt";
        outcome = run({program("markers"), scenario}, GetParam() == "ours" ? environment : preloaded(environment),
                      directory.path());
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        return read_results(directory / "out.txt");
    }

    Scratch directory;
    Outcome outcome;
};
INSTANTIATE_TEST_SUITE_P(Libraries, Markers, testing::Values("ours", "likwid"), runtime_name);

TEST_P(Markers, ASerialOneCountsItsOwnThread) {
    SKIP_WITHOUT_PERF_EVENT();
    const Results results = run_scenario("around_regions");
    const RegionResult& step = results.region("step");
    EXPECT_EQ(step.kind, "marker");
    EXPECT_EQ(step.imbalance_s, std::nullopt);
    ASSERT_EQ(step.threads.size(), 1);
    EXPECT_NEAR(step.events.at("page-faults").value(), 420, 20);  // Its own 400, and a few for creating the team.
    EXPECT_GE(step.wall_s, results.region("fill").wall_s + results.region("drain").wall_s);
    const std::string table = run({built("bin/likwid-auto-report"), "--full", directory / "out.txt"}).out;
    EXPECT_THAT(table, testing::ContainsRegex("\nstep [^\n]*\n  (fill|drain) [^\n]*\n  (fill|drain) "));
}

TEST_P(Markers, CountExactlyWithAndWithoutSystemCalls) {
    SKIP_WITHOUT_PERF_EVENT();
    const Results results = run_scenario("exact_counts");
    EXPECT_EQ(results.region("few").events.at("page-faults"), 6000);
    EXPECT_EQ(results.region("many").events.at("page-faults"), 2100);
    EXPECT_EQ(results.region("none").events.at("page-faults"), 0);
    const RegionResult& naps = results.region("naps");
    EXPECT_GE(naps.events.at("context-switches").value(), 40);
    // The thread sleeps for 40 ms, of which only the steps into and out of each sleep are CPU time.
    EXPECT_GT(naps.wall_s - naps.events.at("task-clock").value() * 1e-9, 0.03);
    EXPECT_GT(results.region("many").events.at("task-clock").value(), 2100 * 100);
}

TEST_P(Markers, OddTagsStayDistinct) {
    const Calls calls = run_scenario("odd_tags").calls("marker");
    EXPECT_EQ(calls.size(), 10'013);
    for (const std::string& tag :
         {std::string("two\nlines"), std::string("a,b"), std::string("größe"), std::string(), std::string(4096, 'L')}) {
        EXPECT_EQ(calls.count(tag), 1) << tag;
    }
    EXPECT_THAT(calls, Each(testing::Pair(testing::_, 1)));
}

TEST_P(Markers, MistakesWarnOnceAndSpoilNothing) {
    const Results results = run_scenario("mistakes");
    EXPECT_EQ(results.calls("marker"),
              (Calls{{"shared", 100}, {"twice", 1}, {"first", 50}, {"second", 50}, {"even", 1}, {"odd", 1}}));
    EXPECT_THAT(of_threads(results.region("shared"), &ThreadResult::calls),
                testing::AllOf(testing::SizeIs(8), Each(100)));
    EXPECT_THAT(of_threads(results.region("odd"), &ThreadResult::thread), ElementsAre(1, 3, 5, 7));
    for (const char* warning : {"had not started it", "was started again", "tag is null"}) {
        EXPECT_EQ(count_occurrences(outcome.err, warning), 1) << outcome.err;
        EXPECT_EQ(count_occurrences(results.notes, warning), 1);
    }
}

TEST_P(Markers, MaySpanRegions) {
    const Results results = run_scenario("across_regions");
    EXPECT_THAT(of_threads(results.region("across"), &ThreadResult::calls), ElementsAre(5, 5));
    EXPECT_EQ(results.region("fill").calls, 5);
    EXPECT_GE(results.region("across").wall_s, results.region("fill").wall_s);
}

TEST_P(Markers, InitAndCloseMayComeInAnyOrder) {
    const Results results = run_scenario("any_order");
    EXPECT_EQ(results.calls("marker"), (Calls{{"before", 1}, {"between", 1}, {"after", 1}, {"open", 0}}));
    EXPECT_THAT(results.notes, HasSubstr("not counted: open"));
    EXPECT_THAT(directory.files(), ElementsAre("out.txt", "out.txt.json"));
    EXPECT_TRUE(results.complete);
}

TEST_P(Markers, GetAgreesWithTheProfileAfterReset) {
    SKIP_WITHOUT_PERF_EVENT();
    const RegionResult tag = run_scenario("get_and_reset", {{"LIKWID_EVENTS", "OS"}}).region("tag");
    ASSERT_THAT(outcome.out, testing::StartsWith("2 42 -1 2 "));
    // Both times come from the same clock readings, but the library and the collector each convert them to seconds.
    EXPECT_NEAR(std::stod(outcome.out.substr(10)), tag.wall_s, tag.wall_s * 0.01);
    EXPECT_EQ(tag.calls, 2);
    EXPECT_EQ(tag.events.at("page-faults"), 42);
}

TEST_P(Markers, NextGroupSplitsTheCalls) {
    SKIP_WITHOUT_PERF_EVENT();
    const Results results = run_scenario("next_group", {{"LIKWID_EVENTS", "OS|minor-faults"}});
    EXPECT_EQ(results.region("tag", "OS").calls, 3);
    EXPECT_THAT(results.region("tag", "OS").events, faults_near(30));
    for (const RegionResult& region : results.regions) {
        if (region.kind != "marker" || region.group == "OS") continue;
        EXPECT_EQ(region.events.at("minor-faults"), region.name == "tag" ? 50 : 7);
    }
    EXPECT_EQ(results.calls("marker"), (Calls{{"tag", 8}, {"open", 1}}));
    EXPECT_THAT(results.notes, HasSubstr("switched while marker 'open' was open"));
}

TEST_P(Markers, PinCallsReturnOneForSuccess) {
    const Profiled profiled({program("markers"), "pin_calls"});
    EXPECT_EQ(profiled.outcome.status, 0) << profiled.outcome.err;
    EXPECT_THAT(profiled.directory.files(), testing::IsEmpty());
}

TEST(MarkerFile, WriteFileIsASnapshot) {
    const Profiled profiled({subject("markers_ours"), "write_file"}, {{"LIKWID_FILEPATH", "out.txt"}});
    ASSERT_EQ(profiled.outcome.status, 0) << profiled.outcome.err;
    EXPECT_EQ(read_results(profiled.directory / "copy.txt").region("tag").calls, 1);
    EXPECT_EQ(read_results(profiled.directory / "out.txt").region("tag").calls, 2);
}

TEST(MarkerFile, LikwidsOwnReaderAcceptsIt) {
    if (!std::filesystem::exists(subject("likwid_reader"))) GTEST_SKIP() << "Debian's likwid is not installed";
    const Profiled profiled({subject("markers_ours"), "odd_tags"}, {{"LIKWID_FILEPATH", "out.txt"}});
    const Outcome reader = run({subject("likwid_reader"), profiled.directory / "out.txt"});
    ASSERT_EQ(reader.status, 0) << reader.err;
    EXPECT_EQ(reader.err, "");
    std::set<std::string> lines;
    std::istringstream text(reader.out);
    for (std::string line; std::getline(text, line);) lines.insert(line);
    EXPECT_EQ(lines.size(), 1 + 10'014);
    for (const char* line : {"10014", "with blank|1|1", "a:b|1|1", "x-1|1|1", "größe|1|1", "tag9999|1|1"})
        EXPECT_EQ(lines.count(line), 1) << line;
}

TEST(MarkerFile, HasARowForEachCpuUnderLikwidPerfctr) {
    const std::string cpu = std::to_string(sched_getcpu());
    const Profiled profiled(
        {subject("markers_ours"), "mistakes"},
        passive(
            {{"LIKWID_FILEPATH", "out.txt"}, {"LIKWID_THREADS", cpu}, {"LIKWID_HWTHREADS", cpu}, {"PMI_RANK", "3"}}));
    const std::string file = read_file(profiled.directory / "out.txt");
    EXPECT_THAT(file, testing::StartsWith("1 8 1 "));
    EXPECT_EQ(count_occurrences(file, " 0 " + cpu + " 800 "), 1);
    EXPECT_EQ(count_occurrences(file, "\n"), 1 + 8 + 8);
}

TEST_P(Markers, WorkFromFortranWithBlankPaddedTags) {
    const Profiled profiled({program("fortran")}, passive({{"LIKWID_EVENTS", "OS"}, {"OMP_NUM_THREADS", "3"}}));
    EXPECT_EQ(profiled.outcome.out, "900 3 3 3 T\n");
    EXPECT_EQ(profiled.results().calls("marker"), (Calls{{"phase", 3}}));
    EXPECT_EQ(profiled.results().calls("parallel"), (Calls{{"kernels::scale", 3}, {"shift", 1}}));
    EXPECT_EQ(profiled.results().region("kernels::scale").name, "kernels::scale (fortran.f90:8)");
}

TEST(Groups, RotateOverTheCallsOfRegionsAndMarkers) {
    SKIP_WITHOUT_PERF_EVENT();
    const Scratch directory;
    const Outcome outcome =
        run({subject("iterative")}, passive({{"LIKWID_EVENTS", "OS|minor-faults|major-faults"}}), directory.path());
    EXPECT_EQ(outcome.out, "120\n") << "the program has lost its OpenMP runtime";
    std::map<std::string, double> faults;
    for (const RegionResult& region : read_results(directory.path()).regions) {
        if (region.kind == "program") continue;
        EXPECT_EQ(region.calls, 20) << region.name;
        for (const auto& [event, count] : region.events) faults[region.kind + " " + event] = count.value();
    }
    EXPECT_EQ(faults["marker page-faults"], 60);
    EXPECT_EQ(faults["marker minor-faults"], 60);
    EXPECT_NEAR(faults["parallel page-faults"], 200, 8);
    EXPECT_EQ(faults["parallel minor-faults"], 200);
    EXPECT_EQ(faults.at("parallel major-faults"), 0);
}

}  // namespace
}  // namespace likwid_auto::test
