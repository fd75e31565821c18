// Events and groups in a real program under the preload.
#include "tests/support/profiled.h"

#include <gmock/gmock.h>

#include <cerrno>

namespace likwid_auto::test {
namespace {

using testing::HasSubstr;
using testing::Optional;

const std::string toucher = built("tests/programs/touch_pages");

TEST(ProfiledEvents, AGoodEventCountsBesideAMisspeltAndAnUnsupportedOne) {
    if (!perf_event_works()) GTEST_SKIP() << "perf_event_open is denied here";
    const Profiled run({toucher}, {{"LIKWID_EVENTS", "minor-faults,minor-falts,no_such_pmu/event=1/"}});
    ASSERT_EQ(run.outcome.status, 0);
    const Results results = run.results();
    const Events& events = results.region("touch").events;
    EXPECT_THAT(events.at("minor-faults"), Optional(testing::DoubleNear(2000, 20)));
    EXPECT_EQ(events.at("minor-falts"), std::nullopt);
    EXPECT_EQ(events.at("no_such_pmu/event=1/"), std::nullopt);
    EXPECT_THAT(results.notes, HasSubstr("the nearest valid name is 'minor-faults'"));
    EXPECT_THAT(results.notes, HasSubstr("no PMU named 'no_such_pmu'"));
}

TEST(ProfiledEvents, AUsersGroupGivesItsMetrics) {
    if (!perf_event_works()) GTEST_SKIP() << "perf_event_open is denied here";
    const Scratch home;
    home.write(".likwid/groups/PAGES.txt",
               "EVENTSET\r\nA page-faults\r\nB nonsense\r\nMETRICS\r\nThousands floor(A/1000)\r\nUnknown A+B\r\n");
    const Profiled run({toucher}, {{"LIKWID_EVENTS", "PAGES"}, {"HOME", home.path()}});
    EXPECT_THAT(run.results().json, testing::ContainsRegex("\"Thousands\": ?2(\\.0)?,\\s*\"Unknown\": ?null"));
}

TEST(ProfiledEvents, ADenialLeavesCallsAndTimesAndOneMessage) {
    for (const int error : {EACCES, EPERM, ENOENT, ENOSYS}) {
        const Profiled run({built("tests/programs/deny_perf"), std::to_string(error), toucher},
                           {{"LIKWID_EVENTS", "FLOPS_DP"}});
        if (run.outcome.status == 77) GTEST_SKIP() << "seccomp filters cannot be set here";
        ASSERT_EQ(run.outcome.status, 0);
        EXPECT_EQ(count_occurrences(run.outcome.err, "n/a"), 1U) << run.outcome.err;
        EXPECT_THAT(run.outcome.err, HasSubstr("perf_event_open"));
        const Results results = run.results();
        EXPECT_EQ(results.region("touch").calls, 4U);
        EXPECT_GT(results.region("touch").wall_s, 0);
        EXPECT_FALSE(results.region("touch").events.empty());
        EXPECT_THAT(results.region("touch").events, testing::Each(testing::Pair(testing::_, std::nullopt)));
    }
}

}  // namespace
}  // namespace likwid_auto::test
