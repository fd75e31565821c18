// The test programs check the samples that their listeners receive. These tests check that the programs succeed, and
// compare the values that they print with the report.
#include <gmock/gmock.h>
#include <sched.h>

#include <memory>
#include <set>
#include <sstream>

#include "tests/support/durations.h"
#include "tests/support/profiled.h"

namespace likwid_auto::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;
using Calls = std::map<std::string, std::uint64_t>;

/// The parameter is the compiler.
class Listeners : public testing::TestWithParam<std::string> {
protected:
    [[nodiscard]] static std::string subject(const std::string& program) {
        return built("tests/programs/listener_" + program + "_" + GetParam());
    }

    /// Runs a scenario, expects it to succeed, and returns what it printed.
    std::string succeed(const std::string& program, const std::string& scenario, Environment environment = {}) {
        environment["OMP_WAIT_POLICY"] = "passive";  // Spinning would take long on a busy machine.
        run_ = std::make_unique<Profiled>(Arguments{subject(program), scenario}, environment);
        EXPECT_EQ(run_->outcome.status, 0) << scenario << ": " << run_->outcome.err;
        return run_->outcome.out;
    }

    [[nodiscard]] Results results() const { return run_->results(); }

private:
    std::unique_ptr<Profiled> run_;
};

TEST_P(Listeners, ListEveryConfiguredEventOnceInEachScope) {
    const std::string listing = succeed("values", "names", {{"LIKWID_EVENTS", "OS|minor-faults,page-faults,cycles"}});
    for (const char* event : {" page-faults ", " minor-faults ", " task-clock ", " cycles "})
        EXPECT_EQ(count_occurrences(listing, event), 3U) << event;
    EXPECT_THAT(listing, ContainsRegex("region +float +imbalance "));
    EXPECT_THAT(listing, ContainsRegex("thread +int32 +cpu "));
}

TEST_P(Listeners, GetErrorsForMisuse) { succeed("values", "errors"); }

TEST_P(Listeners, HearOneRegionByNameOrId) {
    const std::string name = succeed("values", "one_region");
    EXPECT_EQ(results().region("alpha").name, name);
}

TEST_P(Listeners, HearOneThreadOrAll) { succeed("values", "threads"); }

TEST_P(Listeners, CountNestedTimeOnce) { succeed("values", "nesting"); }

TEST_P(Listeners, HearTheReportsTimes) {
    std::istringstream heard(succeed("values", "times"));
    const RegionResult region = results().region("uneven");
    ASSERT_EQ(region.threads.size(), 2U);
    const double work_s = region.threads[0].work_s + region.threads[1].work_s;
    const double first_wait_s = region.threads[0].wait_s.value();
    const double second_wait_s = region.threads[1].wait_s.value();
    const double wait_s = first_wait_s + second_wait_s;
    const double imbalance_s = region.imbalance_s.value();
    for (const double reported : {region.wall_s, region.wall_s, work_s, work_s, wait_s, wait_s, imbalance_s,
                                  imbalance_s, work_s, first_wait_s, second_wait_s}) {
        double seconds = 0;
        ASSERT_TRUE(heard >> seconds) << heard.str();
        // Both come from the same clock readings, but the library and the collector each convert them to seconds.
        EXPECT_NEAR(seconds, reported, clock_rate_error * reported) << heard.str();
    }
}

TEST_P(Listeners, HearExactEventsOnEveryCall) {
    if (!perf_event_works()) GTEST_SKIP() << "perf_event is not permitted";
    for (const char* event : {"page-faults", "minor-faults"})
        succeed("values", "events", {{"LIKWID_EVENTS", "major-faults,minor-faults,page-faults"}, {"EVENT", event}});
}

TEST_P(Listeners, AreToldWhenAnotherGroupHadItsTurn) {
    if (!perf_event_works()) GTEST_SKIP() << "perf_event is not permitted";
    EXPECT_EQ(succeed("values", "groups", {{"LIKWID_EVENTS", "OS|minor-faults"}}),
              "30 exact\n-1 estimate\n30 estimate\n");
}

// The stand-in for a socket's PMU is the kernel's clock of one CPU, in a mount namespace of the test's own.
TEST_P(Listeners, HearSocketWideEvents) {
    const Scratch pmus;
    pmus.write("standin/type", "1\n");
    pmus.write("standin/cpumask", std::to_string(sched_getcpu()) + "\n");
    pmus.write("standin/format/event", "config:0-7\n");
    pmus.write("standin/events/clock", "event=0\n");
    pmus.write("standin/events/clock.scale", "1e-9\n");
    const auto with_stand_in = [&](const std::string& program) -> Arguments {
        return {
            "unshare",   "-m",   "sh", "-c", R"(mount --bind "$0" /sys/bus/event_source/devices && exec "$1" sockets)",
            pmus.path(), program};
    };
    if (!perf_event_works() || !installed("unshare") || run(with_stand_in("true")).status != 0)
        GTEST_SKIP() << "it needs root and perf_event";
    const Profiled profiled(with_stand_in(subject("values")), {{"LIKWID_EVENTS", "standin/clock/"}});
    ASSERT_EQ(profiled.outcome.status, 0) << profiled.outcome.err;
    double of_region = 0;
    double of_marker = 0;
    double unpaused_s = 0;
    std::istringstream(profiled.outcome.out) >> of_region >> of_marker >> unpaused_s;
    const Results measured = profiled.results();
    EXPECT_NEAR(of_region, measured.region("uneven").events.at("standin/clock/").value(), 1e-5);
    EXPECT_NEAR(of_marker, measured.region("cut").events.at("standin/clock/").value(), 1e-5);
    EXPECT_GE(of_marker, 0.01);
    EXPECT_LE(of_marker, unpaused_s * 1.01);
}

TEST_P(Listeners, HearThreadsEnd) {
    const std::string heard = succeed("values", "lives");
    const RegionResult region = results().region("worker");
    std::string reported;
    for (const ThreadResult& thread : region.threads) {
        const std::optional<double> counted = thread.events.at("page-faults");
        ASSERT_EQ(counted.has_value(), perf_event_works());
        const long faults = counted ? static_cast<long>(*counted) : -1;  // The subject prints -1 for n/a.
        reported += std::to_string(thread.thread) + ":" + std::to_string(faults) + "\n";
    }
    EXPECT_EQ(region.calls, 2U);
    EXPECT_EQ(heard, reported);
}

TEST_P(Listeners, WorkWithoutACollector) {
    const Scratch alone;
    std::filesystem::copy_file(built("lib/liblikwid_auto.so"), alone / "liblikwid_auto.so");
    const Environment environment{{"LD_PRELOAD", alone / "liblikwid_auto.so"}, {"OMP_WAIT_POLICY", "passive"}};
    EXPECT_EQ(count_occurrences(run({subject("values"), "names"}, environment).out, " page-faults "), 3U);
    const Outcome outcome = run({subject("values"), "threads"}, environment);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(outcome.err, HasSubstr("did not start"));
}

TEST_P(Listeners, MayCallMarkers) {
    succeed("changes", "markers_in_callback");
    EXPECT_EQ(results().calls("marker"), (Calls{{"outer", 15}, {"in callback", 10}}));
    EXPECT_THAT(results().notes, Not(HasSubstr("paused")));
}

TEST_P(Listeners, ComeAndGoSafely) {
    for (const char* scenario : {"changes_in_callback", "set_during_call", "unset_waits", "unset_in_two_callbacks",
                                 "churn", "flat_memory", "exit_in_callback"})
        succeed("changes", scenario);
}

TEST_P(Listeners, AreNotInheritedByAChild) {
    succeed("changes", "forks");
    EXPECT_EQ(results().calls("marker"), (Calls{{"parent", 1}, {"child", 2}}));
}

TEST_P(Listeners, PausesNest) {
    succeed("changes", "pauses");
    const Results measured = results();
    EXPECT_EQ(measured.calls("marker"), (Calls{{"step", 2}}));
    std::multiset<std::uint64_t> parallel_calls;
    for (const auto& [function, calls] : measured.calls("parallel")) parallel_calls.insert(calls);
    EXPECT_THAT(parallel_calls, testing::ElementsAre(1, 2));
    EXPECT_THAT(measured.calls("thread"), testing::IsEmpty());
    EXPECT_THAT(measured.notes, HasSubstr("collection was paused for"));
    // This keeps the report from taking the pauses for serial code.
    EXPECT_THAT(measured.json, ContainsRegex(R"("unmeasured": ?true)"));
}

TEST_P(Listeners, MarkersLeaveOutTheirThreadsPause) {
    const double unpaused_s = std::stod(succeed("changes", "markers_around_pause"));
    const Results measured = results();
    const RegionResult& region = measured.region("across");
    EXPECT_EQ(region.calls, 1U);
    EXPECT_THAT(region.wall_s, testing::AllOf(testing::Gt(0), lasts_at_most(unpaused_s)));
    if (perf_event_works()) {
        EXPECT_EQ(region.events.at("page-faults"), 30);
    }
    const std::string lead = "collection was paused for ";
    ASSERT_THAT(measured.notes, HasSubstr(lead));
    EXPECT_GE(std::stod(measured.notes.substr(measured.notes.find(lead) + lead.size())), 0.1);
}

TEST_P(Listeners, ASettingStartsTheRunPaused) {
    succeed("changes", "starts_paused", {{"LIKWID_AUTO_PAUSED", "1"}});
    EXPECT_THAT(results().calls("parallel"), testing::ElementsAre(testing::Pair(testing::_, 1)));
    EXPECT_THAT(results().notes, HasSubstr("collection was paused for"));
}

INSTANTIATE_TEST_SUITE_P(With, Listeners, testing::Values("gcc", "clang"), [](const auto& info) { return info.param; });

// How unbalanced each schedule is depends on the machine's load, so this checks that the tuner acts on what it hears.
TEST(Tuner, TriesSchedulesUntilOneIsBalanced) {
    const Outcome outcome = run({built("examples/tuner"), "30"}, {{"OMP_NUM_THREADS", "2"}});
    EXPECT_EQ(outcome.status, 0);
    std::istringstream lines(outcome.out);
    std::string line;
    std::getline(lines, line);
    for (const std::string schedule : {"static", "static,16", "dynamic,4"}) {
        ASSERT_THAT(line, testing::MatchesRegex(R"(potential \(tuner.c:[0-9]+\): schedule\()" + schedule +
                                                R"(\) loses [0-9]+% to imbalance)"));
        const int percent = std::stoi(line.substr(line.find("loses ") + 6));
        std::getline(lines, line);
        if (line.ends_with("with schedule(" + schedule + ")")) {
            EXPECT_TRUE(percent <= 10 || schedule == "dynamic,4") << outcome.out;
            return;
        }
        EXPECT_GE(percent, 10) << outcome.out;
    }
    FAIL() << "the tuner kept none of its schedules:\n" << outcome.out;
}

}  // namespace
}  // namespace likwid_auto::test
