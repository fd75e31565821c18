// Events end to end: bad names, the governor, and socket-wide counting.
#include <algorithm>
#include <sstream>

#include "tests/preload/subjects.h"

namespace likwid_auto::test {
namespace {

using testing::HasSubstr;

TEST(Events, TheGoodOneCountsBesideBadOnes) {
    SKIP_WITHOUT_PERF_EVENT();
    const Results results = measure({subject("regions_gcc"), "faults"},
                                    {{"LIKWID_EVENTS", "page-faults,page-fautls,no_such_pmu/event=1/"}});
    const Events& events = results.region("touch_by_number").events;
    EXPECT_NEAR(events.at("page-faults").value(), 6000, 20);
    EXPECT_EQ(events.at("page-fautls"), std::nullopt);
    EXPECT_EQ(events.at("no_such_pmu/event=1/"), std::nullopt);
    EXPECT_THAT(results.notes, testing::AllOf(HasSubstr("page-fautls"), HasSubstr("no_such_pmu")));
}

// Reading these events takes system calls, which makes them as costly as a hardware counter in a virtual machine.
// The governor thins out readings that are a large share of a call. A team's calls grow longer on a busy machine, since
// its threads have to be woken, so only the region with one thread is sure to be estimated.
TEST(Governor, EstimatesCountsAndKeepsCallsExact) {
    SKIP_WITHOUT_PERF_EVENT();
    for (const bool exact : {false, true}) {
        SCOPED_TRACE(exact ? "exact" : "governed");
        const Environment settings{{"LIKWID_EVENTS", "minor-faults,major-faults,alignment-faults,emulation-faults"},
                                   {"LIKWID_AUTO_EXACT", exact ? "1" : "0"}};
        const Profiled profiled({subject("regions_gcc"), "many_short_calls"}, passive(settings));
        const Results results = profiled.results();
        const RegionResult& team = results.region("touch_by_number");
        EXPECT_THAT(of_threads(team, &ThreadResult::calls), testing::ElementsAre(20'000, 20'000, 20'000));
        EXPECT_NEAR(team.events.at("minor-faults").value(), 6 * 20'000, exact ? 20 : 6000);
        const RegionResult& alone = results.region("touch_alone");
        EXPECT_EQ(alone.calls, 20'000);
        // One reading stands for up to 1,024 calls, so the estimate can be off by that many.
        EXPECT_NEAR(alone.events.at("minor-faults").value(), 20'000, exact ? 20 : 1024);
        // The program comes last. Its counts can be estimates either way, since it ran before its counters were opened.
        const std::string teams = results.json.substr(0, results.json.find(R"("kind":"program")"));
        EXPECT_EQ(testing::Value(teams, HasSubstr("\"estimated\"")), !exact) << results.json;
        const std::string table = run({built("bin/likwid-auto-report"), profiled.directory.path()}).out;
        EXPECT_EQ(testing::Value(table, testing::ContainsRegex("touch_alone[^\n]*~")), !exact) << table;
    }
}

// The kernel's clock of one CPU stands in for a socket's energy counter, scaled to count one joule a second.
TEST(SocketWideEvents, CoverWallTimeOnceForAllRanks) {
    const Scratch sysfs;
    sysfs.write("power/type", "1\n");
    sysfs.write("power/cpumask", "0\n");
    sysfs.write("power/format/event", "config:0-7\n");
    sysfs.write("power/events/energy-pkg", "event=0x00\n");
    sysfs.write("power/events/energy-pkg.scale", "1e-9\n");
    sysfs.write("power/events/energy-pkg.unit", "Joules\n");
    const auto with_stand_in = [&](const std::string& command) -> Arguments {
        return {"unshare",
                "-m",
                "sh",
                "-c",
                "mount --bind \"$0\" /sys/bus/event_source/devices || exit; " + command,
                sysfs.path(),
                built("lib/liblikwid_auto.so"),
                subject("regions_gcc")};
    };
    if (!perf_event_works() || run(with_stand_in("true")).status != 0)
        GTEST_SKIP() << "needs perf_event and a mount namespace";

    const Scratch directory;
    const Outcome outcome =
        run(with_stand_in("for rank in 0 1; do PMI_RANK=$rank LD_PRELOAD=$1 \"$2\" idle_gaps & done; wait"),
            passive({{"LIKWID_EVENTS", "power/energy-pkg/"}}), directory.path());
    const Results results = read_results(directory.path());
    ASSERT_EQ(results.process_count, 2) << outcome.err;
    std::istringstream printed(outcome.out);  // Each rank prints a line that begins with the lengths of its two naps.
    double longest_nap_s = 0;
    for (std::string line; std::getline(printed, line);) {
        double first_s = 0;
        double second_s = 0;
        std::istringstream(line) >> first_s >> second_s;
        longest_nap_s = std::max(longest_nap_s, second_s);
    }
    // Adding up the two ranks' counts would break the upper bounds.
    EXPECT_THAT(results.region("second_nap").events.at("power/energy-pkg/").value(),
                testing::AllOf(lasts_at_least(0.05), lasts_at_most(longest_nap_s)));
    EXPECT_THAT(results.region("regions_gcc").events.at("power/energy-pkg/").value(),
                testing::AllOf(lasts_at_least(2 * (0.05 + 0.25)), lasts_at_most(results.wall_s.value())));
    EXPECT_THAT(run({built("bin/likwid-auto-report"), directory.path()}).out, HasSubstr("socket-wide"));
}

}  // namespace
}  // namespace likwid_auto::test
