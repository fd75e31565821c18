// The limits of docs/limits.md: all is measured up to them, and past them the program goes on.
#include <sys/resource.h>

#include "tests/safety/harness.h"

namespace likwid_auto::test {
namespace {

Arguments crowd(const Arguments& scenario) { return Arguments{safety_subject("crowd_gcc")} + scenario; }

std::size_t threads_with_counts(const RegionResult& region) {
    return static_cast<std::size_t>(std::ranges::count_if(
        region.threads, [](const ThreadResult& thread) { return thread.events.begin()->second.has_value(); }));
}

TEST(Limits, FourThousandLiveThreads) {
    const Arguments command = crowd({"live_threads", "4096", "1"});
    if (!allowed(command)) GTEST_SKIP() << "4,096 threads are not allowed here";
    const Results results = Compared(command).results();
    EXPECT_EQ(results.calls("thread"), (Calls{{"live", 4096}}));
    for (const RegionResult& region : results.regions) {
        EXPECT_EQ(region.threads.size(), region.kind == "program" ? 4097U : 4096U) << region.name;
    }
}

TEST(Limits, DescriptorsAreTheProgramsFirst) {
    if (!perf_event_works()) GTEST_SKIP() << "perf_event_open is denied here";
    struct Case {
        std::uint64_t soft, hard;
        const char* own_files;
        bool all_counted;
    };
    const Environment six_events{
        {"LIKWID_EVENTS", "minor-faults,major-faults,cpu-clock,alignment-faults,emulation-faults,page-faults"}};
    for (const Case& files : {Case{1024, 4096, "950", true}, {1024, 1024, "750", false}, {256, 256, "180", false}}) {
        SCOPED_TRACE(std::to_string(files.soft) + " of " + std::to_string(files.hard));
        const Arguments rules{limit(RLIMIT_NOFILE, files.soft, files.hard)};
        if (!allowed(confined(rules, {"true"}))) GTEST_SKIP() << "the hard limit on open files is lower here";
        const Compared run(confined(rules, crowd({"live_threads", "256", files.own_files})), six_events);
        const Results results = run.results();
        const auto& marker = *std::ranges::find(results.regions, "marker", &RegionResult::kind);
        EXPECT_EQ(marker.threads.size(), 256U);
        EXPECT_GT(threads_with_counts(marker), 0U);
        EXPECT_EQ(threads_with_counts(marker) == 256, files.all_counted);
        EXPECT_EQ(count_occurrences(run.outcome.err, "ulimit -n"), files.all_counted ? 0U : 1U) << run.outcome.err;
        EXPECT_EQ(count_occurrences(results.notes, "ulimit -n"), files.all_counted ? 0U : 1U);
    }
}

TEST(Limits, TenThousandShortThreadsLeaveNothingBehind) {
    const Compared run(confined({limit(RLIMIT_NOFILE, 256, 256)}, crowd({"short_threads"})));
    EXPECT_EQ(run.outcome.out, "0 more descriptors, memory flat: 1\n");
    EXPECT_EQ(run.results().calls("thread"), (Calls{{"brief", 10'000}}));
    EXPECT_THAT(run.outcome.err, Not(HasSubstr("ulimit")));
}

TEST(Limits, AHundredThousandRegions) {
    const Compared profiled(crowd({"many_regions", "100000"}));
    EXPECT_THAT(profiled.outcome.err, Not(HasSubstr("limit")));
    const Outcome csv = run({built("bin/likwid-auto-report"), "--csv", profiled.directory.path()});
    EXPECT_EQ(csv.status, 0) << csv.err;
    std::vector<bool> seen(100'000);
    for (auto at = csv.out.find("region "); at != std::string::npos; at = csv.out.find("region ", at + 1))
        seen.at(std::strtoul(csv.out.c_str() + at + 7, nullptr, 10)) = true;
    EXPECT_EQ(std::ranges::count(seen, true), 100'000);
}

TEST(Limits, PastTheRoomForRegionsThereIsOneWarningAndKnownOnesGoOn) {
    constexpr std::uint64_t one_mebibyte = 1 << 20;
    const Compared run(confined({limit(RLIMIT_FSIZE, one_mebibyte, one_mebibyte)}, crowd({"many_regions", "100000"})));
    EXPECT_EQ(count_occurrences(run.outcome.err, "the limit of"), 1U) << run.outcome.err;
    EXPECT_THAT(run.outcome.err, Not(HasSubstr("marker")));
    const Results results = run.results();
    EXPECT_EQ(count_occurrences(results.notes, "the limit of"), 1U);
    EXPECT_EQ(results.region("region 0").calls, 2U);
}

TEST(Limits, TwoHundredAndFiftySixLevelsOfMarkersAndOfRegions) {
    for (const auto& compiler : both_compilers) {
        const Compared profiled({safety_subject("crowd_" + compiler), "deep_nesting"});
        const Results results = profiled.results();
        EXPECT_EQ(results.calls("parallel"), (Calls{{"descend", 256}})) << compiler;
        EXPECT_THAT(results.calls("marker"),
                    ::testing::AllOf(::testing::SizeIs(256), ::testing::Each(::testing::Pair(::testing::_, 1U))));
        EXPECT_EQ(run({built("bin/likwid-auto-report"), profiled.directory.path()}).status, 0);
    }
}

TEST(Limits, TwelveThousandLevelsOfRecursionAreCountedAndTimedOnce) {
    const Results results = Compared(crowd({"deep_recursion"})).results();
    EXPECT_TRUE(results.complete) << results.notes;
    EXPECT_EQ(results.region("recurse").calls, 12000U);
    EXPECT_GT(results.region("recurse").wall_s, 0.199);
    EXPECT_LT(results.region("recurse").wall_s, results.wall_s.value());
}

TEST(Limits, ADeeperDoacrossNestRunsWithOneWarning) {
    for (const std::string nest : {"depth_32", "depth_64"}) {
        const Compared run({safety_subject("doacross"), nest});
        EXPECT_EQ(run.outcome.out, "120\n") << nest;
        EXPECT_EQ(run.results().calls("parallel"), (Calls{{nest, 1}}));
        EXPECT_EQ(count_occurrences(run.outcome.err, "limit of 32 loops"), nest == "depth_64" ? 1U : 0U);
    }
}

TEST(Limits, LongTagsAreKeptWholeAndOverlongOnesGetOneWarning) {
    const Compared run(crowd({"long_tags", "4096", "65536", "65537", "1000000"}));
    const Results results = run.results();
    Calls expected;
    for (const std::size_t bytes : {4096U, 65536U}) {
        expected[std::string(bytes, 'a')] = 1;
        expected[std::string(bytes - 1, 'a') + 'b'] = 2;
    }
    EXPECT_TRUE(results.calls("marker") == expected);
    EXPECT_EQ(count_occurrences(run.outcome.err, "marker"), 1U) << run.outcome.err;
    EXPECT_THAT(results.notes, HasSubstr("65,536 bytes"));
}

}  // namespace
}  // namespace likwid_auto::test
