// Aligning the clocks of made-up hosts.
#include <gmock/gmock.h>

#include <random>

#include "tools/report/trace/clocks.h"

namespace likwid_auto::test {
namespace {

using testing::HasSubstr;

/// Ranks that all start at the same moment, on hosts whose clocks are off by these.
std::vector<report::Source> hosts_off_by(const std::vector<double>& offsets_s) {
    std::vector<report::Source> sources;
    for (const double offset_s : offsets_s) {
        report::Source& source = sources.emplace_back();
        source.machine.host = "n" + std::to_string(sources.size());
        source.process.started_at = 1000 + offset_s;
        source.trace.emplace();
    }
    return sources;
}

/// Each second the ranks arrive within 1 ms, and leave 5 us after the last. The last rank's clock may run fast.
void add_meetings(std::vector<report::Source>& sources, double drift) {
    std::mt19937_64 random(16);
    for (std::uint64_t number = 1; number <= 100; ++number) {
        const std::size_t late = random() % sources.size();
        for (std::size_t rank = 0; rank < sources.size(); ++rank) {
            const double rate = rank + 1 == sources.size() ? 1 + drift : 1;
            const auto last_s = static_cast<double>(number);
            const double early_s = rank == late ? 0 : static_cast<double>(random() % 1000) * 1e-6;
            sources[rank].trace->meetings.push_back({1, number, rate * (last_s - early_s), rate * (last_s + 5e-6)});
        }
    }
}

TEST(Clocks, CollectivesAlignHostsToWithinTheStatedError) {
    for (const double drift : {0.0, 2e-5}) {
        std::vector<report::Source> sources = hosts_off_by({0, 3.5, -0.25});
        add_meetings(sources, drift);
        const report::Alignment alignment = report::align_clocks(sources);
        EXPECT_NEAR(alignment.error_s.value(), 10e-6, 1e-6);
        for (const report::ProcessClock& clock : alignment.clocks) EXPECT_NEAR(clock.start_s, 0, *alignment.error_s);
        EXPECT_NEAR(alignment.clocks.back().rate * (1 + drift), 1, 1e-7);
        EXPECT_THAT(alignment.text, testing::ContainsRegex(
                                        "3 hosts agree to within 10.0+ us, as measured at the job's collective calls"));
    }
}

TEST(Clocks, WithoutCollectivesOnlyTheKernelsBoundIsClaimed) {
    std::vector<report::Source> sources = hosts_off_by({0, 0.5});
    EXPECT_THAT(report::align_clocks(sources).text, HasSubstr("not known to agree"));
    EXPECT_EQ(report::align_clocks(sources).clocks.back().start_s, 0.5);
    for (report::Source& source : sources) source.trace->clock_error_s = 0.002;
    EXPECT_THAT(report::align_clocks(sources).text, HasSubstr("within 4.00 ms, by the kernels' own bounds"));
    sources.back().machine.host = sources.front().machine.host;
    EXPECT_EQ(report::align_clocks(sources).text, "All threads are on one host's clock.");
}

TEST(Clocks, AClockThatJumpsGetsNoClaim) {
    std::vector<report::Source> sources = hosts_off_by({0, 0});
    add_meetings(sources, 0);
    profile::Trace::Meeting& moved = sources.back().trace->meetings[50];
    moved.start_s += 0.1;
    moved.end_s += 0.1;
    EXPECT_EQ(report::align_clocks(sources).error_s, std::nullopt);
    EXPECT_THAT(report::align_clocks(sources).text, HasSubstr("drifted unevenly"));
}

}  // namespace
}  // namespace likwid_auto::test
