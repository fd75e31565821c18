// Threads that are alive at the end get no extra time from us, and a handler that never returns costs no measurement.
#include <csignal>

#include "profile/profile_file.h"
#include "tests/safety/harness.h"

namespace likwid_auto::test {
namespace {

TEST(LastMoments, NothingIsAwaitedAfterTheDestructorsOrInQuit) {
    for (const std::string scenario :
         {"returns_beside_a_thread", "exits_beside_a_thread", "quits_beside_a_thread", "returns_beside_a_timer"}) {
        SCOPED_TRACE(scenario);
        Waiting waiting({safety_subject("last_moments"), scenario});
        const pid_t collector = waiting.collector();
        kill(collector, SIGSTOP);
        EXPECT_EQ(waiting.go().status, 0);
        kill(collector, SIGCONT);
        await_collectors(waiting.directory);
        const Results results = read_results(waiting.directory.path());
        EXPECT_EQ(results.region("work").calls, 10U);
        EXPECT_EQ(results.complete, !scenario.starts_with("quits"));
    }
}

TEST(LastMoments, TheProfileIsWholeEvenIfTheCollectorDiesWithTheProgram) {
    if (!allowed(as_process_one({"true"}))) GTEST_SKIP() << "pid namespaces are not allowed here";
    for (const char* scenario : {"returns_at_once", "fails_beside_a_thread"}) {
        const Compared run(as_process_one({safety_subject("last_moments"), scenario}));
        const Results results = run.results();
        EXPECT_TRUE(results.complete) << scenario;
        EXPECT_EQ(results.region("work").calls, 10U);
        EXPECT_EQ(results.region("wait_until_told").calls, 1U);
        EXPECT_EQ(count_occurrences(run.outcome.err, "wrote "), 1U) << run.outcome.err;
    }
}

TEST(LastMoments, WhatDestructorsDoIsCountedOnce) {
    for (const std::string scenario : {"works_in_a_destructor", "joins_in_a_destructor"}) {
        SCOPED_TRACE(scenario);
        const Compared run({safety_subject("last_moments"), scenario});
        EXPECT_EQ(count_occurrences(run.outcome.err, "wrote "), 1U);
        const Results results = run.results();
        EXPECT_TRUE(results.complete);
        EXPECT_EQ(results.region("work").calls, 15U);
        const RegionResult& thread = results.region("wait_until_told");
        const bool joined = scenario.starts_with("joins");
        EXPECT_EQ(thread.calls, 1U);
        EXPECT_NEAR(thread.wall_s, thread.threads.at(0).work_s + thread.threads.at(0).wait_s.value(), 1e-6);
        EXPECT_TRUE(!joined || thread.wall_s > 0.1);
        EXPECT_EQ(results.notes.find("outlived the destructors") == std::string::npos, joined) << results.notes;
        const ThreadResult& main_thread = results.region("last_moments").threads.at(0);
        EXPECT_EQ(main_thread.calls, 1U);
        if (perf_event_works()) {
            EXPECT_THAT(main_thread.events.at("page-faults").value(),
                        ::testing::AllOf(::testing::Gt(1000), ::testing::Lt(1500)));
        }
    }
}

TEST(LastMoments, ACrashInADestructorLeavesAnIncompleteProfile) {
    const Compared run({safety_subject("last_moments"), "crashes_in_a_destructor"});
    EXPECT_EQ(run.outcome.status, 128 + SIGABRT);
    EXPECT_FALSE(run.results().complete);
    EXPECT_EQ(run.results().region("work").calls, 10U);
}

TEST(Jumps, MeasuringGoesOnAfterAHandlerLeavesAMarkerCall) {
    for (const char* program : {"last_moments", "last_moments_fortified"}) {
        SCOPED_TRACE(program);
        const Compared run({safety_subject(program), "jumps_out_of_markers"}, {{"LIKWID_FILEPATH", "out"}});
        const Results results = run.results();
        EXPECT_TRUE(results.complete);
        EXPECT_EQ(results.region("around").calls, 1U);
        EXPECT_EQ(results.region("between jumps").calls, 5000U);
        EXPECT_EQ(results.region("after").calls, 7U);
        // A scope that a jump had left half open would be the parent of later ones.
        const profile::Profile stored = profile::read_profile(run.directory / "out.json");
        const auto named = [&](const char* name) {
            return *std::ranges::find(stored.regions, name, [](const auto& region) { return region.site.name; });
        };
        EXPECT_EQ(named("between jumps").calls, 5000U);
        EXPECT_EQ(named("between jumps").parent, named("around").context);
        EXPECT_EQ(named("after").parent, std::nullopt);
        EXPECT_EQ(results.region("work").calls, 1000U);
        EXPECT_EQ(results.region("after_the_jumps").calls, 1U);
    }
}

TEST(Jumps, AMarkerThatIsRefusedInAHandlerGetsANote) {
    const Compared run({safety_subject("last_moments"), "marks_in_a_handler"});
    EXPECT_THAT(run.results().notes, HasSubstr("some marker calls were refused"));
}

TEST(Jumps, ExitFromAHandlerLeavesACompleteProfile) {
    for (int round = 0; round < 10; ++round) {
        const Compared run({safety_subject("last_moments"), "exits_out_of_markers"});
        EXPECT_EQ(run.outcome.status, 3);
        EXPECT_TRUE(run.results().complete);
    }
}

}  // namespace
}  // namespace likwid_auto::test
