// The constructs inside a region, and the gaps between regions, on real programs.
#include "tests/breakdown/report_json.h"

namespace likwid_auto::test {
namespace {

class Constructs : public OnRuntime {
protected:
    static Json only(const Json& region, const std::string& detail, const std::string& mark, int calls) {
        const std::vector<Json> found = constructs_of(region, detail);
        if (found.size() != 1)
            throw std::runtime_error("not just one " + detail + " in " + region.at("constructs").dump());
        expect_at(found.front(), mark, calls);
        return found.front();
    }

    static void expect_at(const Json& construct, const std::string& mark, int calls) {
        EXPECT_EQ(construct.at("calls"), calls) << construct;
        const int reach = construct.at("near") == true ? 4 : 0;
        EXPECT_NEAR(construct.at("line"), line_marked("constructs.c", "/* " + mark + " */"), reach) << construct;
    }
};

TEST_P(Constructs, EachPhaseHasItsPassesAndTheirTimesAddUpToTheRegions) {
    const Json region = region_in(report_on({program("constructs"), "phases"}), "phases");
    EXPECT_EQ(only(region, "loop", "dynamic", 5).at("schedule"), "dynamic");
    only(region, "sections", "sections", 5);
    EXPECT_EQ(only(region, "master", "master", 5).at("kind"), "single");
    // One of two threads is busy, and the other may come late.
    EXPECT_THAT(seconds_in(only(region, "single", "single", 5), "time_s"), lasts_at_least(0.05));
    double sum_s = seconds_in(region, "fork_s");
    for (const Json& construct : region.at("constructs")) sum_s += seconds_in(construct, "time_s");
    // The rest of the region, after its last barrier, gets no row if it does nothing. Its wait is the region's.
    double closing_s = 0;
    for (const Json& thread : region.at("threads")) closing_s += seconds_in(thread, "closing_s") / 2;
    EXPECT_NEAR(sum_s, seconds_in(region, "wall_s"), closing_s + 0.011 * seconds_in(region, "wall_s"));
}

TEST_P(Constructs, ACombinedLoopIsKnownToBeStatic) {
    const Json region = region_in(report_on({program("constructs"), "combined"}), "combined");
    EXPECT_EQ(only(region, "loop", "combined", 1).at("schedule"), "static");
}

TEST_P(Constructs, EachTaskConstructHasItsCountAndLength) {
    const std::vector<Json> tasks =
        constructs_of(region_in(report_on({program("constructs"), "tasks"}), "tasks"), "task");
    ASSERT_EQ(tasks.size(), 2);
    expect_at(tasks[0], "each", 12);
    expect_at(tasks[1], "fourth", 3);
    EXPECT_THAT(seconds_in(tasks[0], "time_s"), lasts_at_least(0.024));
    EXPECT_THAT(seconds_in(tasks[1], "time_s"), lasts_at_least(0.03));
}

TEST_P(Constructs, ATaskInsideATaskloopHasItsOwnRow) {
    const std::vector<Json> tasks =
        constructs_of(region_in(report_on({program("constructs"), "task_in_taskloop"}), "task_in_taskloop"), "task");
    ASSERT_EQ(tasks.size(), 2);
    expect_at(tasks[0], "undeferred loop", 4);
    expect_at(tasks[1], "inside", 12);
}

TEST_P(Constructs, EachLockHasItsCallsAndTheWaitsAddUp) {
    const Json region = region_in(report_on({program("constructs"), "locks"}), "locks");
    only(region, "lock", "lock", 6);
    only(region, "critical", "critical", 6);
    int ordered_calls = 0;  // The end of an iteration can wait for its turn too, and is no call.
    double sum_s = 0;
    for (const Json& site : constructs_of(region, "ordered")) ordered_calls += site.at("calls").get<int>();
    for (const char* kind : {"lock", "critical", "ordered"}) {
        for (const Json& site : constructs_of(region, kind)) sum_s += seconds_in(site, "wait_s");
    }
    EXPECT_EQ(ordered_calls, 6);
    EXPECT_NEAR(sum_s, 2 * seconds_in(region, "team_lock_s"), 1e-6);
}

TEST_P(Constructs, TheGapsBetweenRegionsAreTheSerialTime) {
    const Json report = report_on({program("constructs"), "gaps"});
    const Json first = region_in(report, "combined").at("id");
    const Json second = region_in(report, "tasks").at("id");
    std::map<std::pair<Json, Json>, Json> gaps;
    double sum_s = 0;
    for (const Json& gap : report.at("serial").at("gaps")) {
        gaps[{gap.at("after"), gap.at("before")}] = gap;
        sum_s += seconds_in(gap, "time_s");
    }
    ASSERT_EQ(gaps.size(), 4);
    EXPECT_EQ(gaps.at({nullptr, first}).at("calls"), 1);
    EXPECT_EQ(gaps.at({second, first}).at("calls"), 2);
    EXPECT_EQ(gaps.at({first, second}).at("calls"), 3);
    EXPECT_THAT(gaps.at({first, second}).at("name"), testing::MatchesRegex("between constructs.c:[0-9]+ and :[0-9]+"));
    EXPECT_THAT(seconds_in(gaps.at({first, second}), "time_s"), lasts_at_least(0.06));
    EXPECT_THAT(seconds_in(gaps.at({second, nullptr}), "time_s"), lasts_at_least(0.03));
    EXPECT_THAT(sum_s, lasts_at_most(seconds_in(report.at("accounting"), "serial_s") + 1e-4));
}

INSTANTIATE_TEST_SUITE_P(Runtimes, Constructs, testing::Values("gcc", "clang", "gcc_libomp"), runtime_name);

TEST(FortranConstructs, HaveTheirPasses) {
    const Json region = region_in(report_on({subject("constructs_fortran")}), "MAIN__");
    std::multiset<std::string> kinds;
    for (const Json& construct : region.at("constructs")) {
        if (construct.at("calls") == 7) kinds.insert(construct.at("kind").get<std::string>());
    }
    // gfortran 16 gives the barriers of static loops no lines that lead to their directives.
    EXPECT_GE(kinds.count("loop"), __GNUC__ <= 12 ? 2 : 1);
    EXPECT_EQ(kinds.count("single"), 1);
    EXPECT_EQ(kinds.size(), 4) << region.at("constructs");
}

}  // namespace
}  // namespace likwid_auto::test
