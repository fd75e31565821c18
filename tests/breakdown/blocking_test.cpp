// Waits in pthread calls are timed by site, and the calls behave as they do without us.
#include "tests/breakdown/report_json.h"

namespace likwid_auto::test {
namespace {

TEST(Blocking, EachKindOfWaitHasItsSiteAndAFreeLockHasNone) {
    const Json report = report_on({subject("blocking"), "each_kind"});
    const Json region = region_in(report, "wait_in_each");
    EXPECT_EQ(region.at("constructs").size(), 6) << region;
    double sum_s = 0;
    for (const std::string kind : {"mutex", "rwlock", "condition", "semaphore", "barrier", "futex"}) {
        const Json site = constructs_of(region, kind).at(0);
        EXPECT_EQ(site.at("kind"), "mutex");
        EXPECT_EQ(site.at("calls"), 1);
        EXPECT_EQ(site.at("line"), line_marked("blocking.c", "/* " + kind + " */"));
        EXPECT_THAT(seconds_in(site, "wait_s"), lasts_at_least(0.02));
        sum_s += seconds_in(site, "wait_s");
    }
    const Json life = region.at("threads").at(0);
    EXPECT_NEAR(seconds_in(life, "wait_s"), sum_s, 1e-6);
    EXPECT_THAT(seconds_in(life, "lock_s"), lasts_at_least(0.04));
    EXPECT_THAT(seconds_in(life, "work_s"), lasts_at_least(0.02));
    EXPECT_EQ(constructs_of(region_in(report, "blocking"), "join").at(0).at("line"),
              line_marked("blocking.c", "/* join */"));
    if (life.at("blocked_s").is_null()) GTEST_SKIP() << "this kernel does not say for how long a thread was preempted";
    EXPECT_NEAR(seconds_in(life, "cpu_s") + seconds_in(life, "preempted_s") + seconds_in(life, "blocked_s"),
                seconds_in(region, "wall_s"), 1e-4);
    EXPECT_GT(seconds_in(life, "blocked_s"), 0.1);
}

TEST(Blocking, ACancelledWaitRunsItsCleanupAndEnds) {
    const Json region = region_in(report_on({subject("blocking"), "cancelled"}), "wait_until_cancelled");
    EXPECT_THAT(seconds_in(constructs_of(region, "condition").at(0), "wait_s"),
                testing::AllOf(lasts_at_least(0.02), lasts_at_most(seconds_in(region, "wall_s"))));
}

TEST(Blocking, AnOldBinaryGetsItsOwnVersionOfAConditionVariable) {
    EXPECT_EQ(region_in(report_on({subject("blocking"), "old_version"}), "wait_the_old_way").at("calls"), 1);
}

TEST(Blocking, AFunctionThatOlderGlibcsLackIsTimedButNeverOffered) {
    const Json region = region_in(report_on({subject("blocking"), "new_functions"}), "wait_by_a_clock");
    EXPECT_EQ(constructs_of(region, "semaphore").size(), __GLIBC_PREREQ(2, 30) ? 1 : 0);
}

TEST(Blocking, AnAllocatorThatLocksIsNeverCalledFromInsideItself) {
    const Json region = region_in(report_on({subject("blocking_own_malloc"), "allocating"}), "allocate");
    EXPECT_THAT(constructs_of(region, "mutex").at(0).at("name"), testing::StartsWith("mutex in malloc"));
}

}  // namespace
}  // namespace likwid_auto::test
