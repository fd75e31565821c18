// The arithmetic of GPU markers, which needs no CUDA.
#include "gpu/accounts.h"

#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include "support/text.h"

namespace likwid_auto::gpu {
namespace {

using core::GpuEvent;
using testing::ElementsAre;

constexpr std::uint64_t ms = 1'000'000;

TEST(BusyTime, IsTheUnionInAnyOrder) {
    std::mt19937 random(1);
    for (int round = 0; round < 200; ++round) {
        BusyTime busy;
        std::vector<Interval> gained;
        std::vector<int> covered(1100);
        for (int i = 0; i < round; ++i) {
            const std::uint64_t start = random() % 1000;
            const std::uint64_t end = start + random() % (i % 20 == 0 ? 100 : 8);
            busy.add(start, end, gained);
            std::fill(&covered[start], &covered[end], 1);
        }
        EXPECT_NEAR(busy.seconds() * 1e9, static_cast<double>(std::ranges::count(covered, 1)), 1e-6);
        EXPECT_EQ(busy.coverage(), 1);
        for (const Interval& interval : gained) {
            for (auto at = interval.start_ns; at < interval.end_ns; ++at) --covered[at];
        }
        EXPECT_THAT(covered, testing::Each(0)) << "each moment is gained once";
    }
}

TEST(BusyTime, IsAnEstimateOnlyAmongForgottenIntervals) {
    BusyTime busy(4);
    std::vector<Interval> gained;
    for (std::uint64_t start = 100; start < 1100; start += 10) busy.add(start, start + 5, gained);
    busy.add(10, 20, gained);
    EXPECT_NEAR(busy.seconds() * 1e9, 510, 1e-6);
    EXPECT_EQ(busy.coverage(), 1);
    busy.add(5, 1200, gained);
    EXPECT_NEAR(busy.seconds() * 1e9, 1195, 1e-6);
    EXPECT_LT(busy.coverage(), 1);
}

/// 100 W from 100 to 200 ms, and 300 W until 300 ms.
EnergyCurve two_step_curve() {
    EnergyCurve curve;
    const std::pair<std::uint64_t, std::uint64_t> readings[] = {{90, 0},       {110, 5000},   {190, 5000},
                                                                {210, 15'000}, {290, 15'000}, {310, 45'000}};
    for (const auto& [time_ms, millijoules] : readings) curve.add(time_ms * ms, millijoules);
    return curve;
}

TEST(Energy, IsInterpolatedBetweenTheCountersSteps) {
    const EnergyCurve curve = two_step_curve();
    const std::tuple<std::uint64_t, std::uint64_t, double> cases[] = {
        {100, 300, 40}, {150, 250, 20}, {210, 211, 0.3}, {50, 110, 6}, {290, 320, 9}};
    for (const auto& [from_ms, to_ms, joules] : cases) {
        Tally tally;
        for (int stream = 0; stream < 2; ++stream)
            tally.add({0, 0, GpuEvent::kernel_launches, 1, 0, from_ms * ms, to_ms * ms}, &curve);
        tally.add_energy(&curve);
        core::GpuTotals totals;
        tally.report(&curve, totals);
        EXPECT_NEAR(totals[GpuEvent::energy_joules], joules, 1e-9) << from_ms;
        EXPECT_LT(totals.energy_coverage, 1);
        EXPECT_EQ(tally.awaits_energy(), to_ms > 300);
    }
}

TEST(Energy, IsUnknownBeforeAResetOfTheCounter) {
    EnergyCurve curve = two_step_curve();
    for (std::uint64_t step = 4; step < 8; ++step) curve.add(step * 100 * ms, step);
    EXPECT_TRUE(std::isnan(curve.between(150 * ms, 500 * ms).joules));
}

TEST(LaunchLog, FindsLaunchesAcrossTheWrapUntilItForgetsThem) {
    LaunchLog<char> log(3);
    log.add(UINT32_MAX - 1, 'a');
    log.add(1, 'c');
    log.add(UINT32_MAX, 'b');
    EXPECT_EQ(log.find(UINT32_MAX - 1)->owner, 'a');
    log.add(5, 'd');
    EXPECT_EQ(log.find(UINT32_MAX)->owner, 'b');
    EXPECT_EQ(log.find(1)->owner, 'c');
    EXPECT_EQ(log.find(2), nullptr);
    EXPECT_FALSE(log.has_forgotten(2));
    EXPECT_TRUE(log.has_forgotten(UINT32_MAX - 1));
}

TEST(Selection, ReadsDeviceLists) {
    EXPECT_THAT(parse_devices(" 3 ,\t0 - 1,1,\r", 4), ElementsAre(3, 0, 1));
    for (const char* bad : {"4", "-1", "2-1", "0-1-2", "all", ",", "0-99999999999", "0 1"})
        EXPECT_THROW((void)parse_devices(bad, 4), InputError) << bad;
}

TEST(Selection, ReadsGroupsAndEvents) {
    const std::vector<Group> groups = parse_groups("Activity | FLOPS_DP || Bytes_To_Host : GPU0, INST:GPU1,");
    ASSERT_EQ(groups.size(), 3);
    EXPECT_EQ(groups[0].name, "ACTIVITY");
    EXPECT_EQ(groups[0].columns.size(), core::gpu_event_names.size());
    EXPECT_EQ(groups[1].columns.size(), core::gpu_event_names.size() + 1);
    EXPECT_THAT(groups[2].columns, ElementsAre(testing::FieldsAre("bytes-to-host", GpuEvent::bytes_to_host),
                                               testing::FieldsAre("INST", GpuEvent::unavailable)));
    EXPECT_THROW((void)parse_groups(":GPU0"), InputError);
}

class GpuAccounts : public testing::Test {
protected:
    Accounts make_accounts(std::size_t most_launches) {
        EXPECT_TRUE(record_.map_private());
        warnings.clear();
        return {{&record_, [](std::string_view message) noexcept { warnings += message; }},
                {{0}, false, parse_groups("kernel-launches"), {}, {}},
                most_launches};
    }

    static double launches_of(Accounts& accounts, const std::string& tag, double* seconds = nullptr) {
        double launches = 0;
        double* events = &launches;
        int devices = 1;
        int count = 1;
        accounts.read(tag, {&devices, &count, &events, seconds, nullptr}, true);
        return launches;
    }

    static inline std::string warnings;
    core::RecordWriter record_;
};

TEST_F(GpuAccounts, AgreeWithAModelForAnyOrderOfRecords) {
    Accounts accounts = make_accounts(100'000);
    std::mt19937 random(2);
    std::array<Accounts::Thread, 3> threads;
    std::array<std::set<std::string>, 3> open;
    std::map<std::string, double> expected;
    std::vector<Work> late;
    for (std::uint32_t step = 1; step < 20'000; ++step) {
        const std::size_t who = random() % threads.size();
        const std::string tag(1, static_cast<char>('a' + random() % 5));
        const auto action = random() % 100;
        if (action < 15 && open[who].insert(tag).second) {
            ASSERT_TRUE(accounts.start(threads[who], tag, false, step));
        } else if (action < 55) {
            ASSERT_EQ(accounts.stop(threads[who], tag, step), open[who].erase(tag) == 1);
        } else if (action < 98) {
            accounts.launched(threads[who], step);
            late.push_back({step, 0, GpuEvent::kernel_launches, 1, 0, step, step + 1});
            for (const std::string& owner : open[who]) ++expected[owner];
        } else if (action == 98) {
            std::ranges::shuffle(late, random);
            accounts.add_records(std::span(late).subspan(late.size() / 2));
            late.resize(late.size() / 2);
        } else if (step < 15'000 && accounts.reset(tag)) {
            expected[tag] = 0;
        }
    }
    accounts.add_records(late);
    ASSERT_EQ(expected.size(), 5);
    for (const auto& [tag, launches] : expected) EXPECT_EQ(launches_of(accounts, tag), launches) << tag;
}

TEST_F(GpuAccounts, CountOverlappingCallsTimeOnce) {
    Accounts accounts = make_accounts(10);
    Accounts::Thread first;
    Accounts::Thread second;
    accounts.start(first, "a", false, 10 * ms);
    accounts.start(second, "a", false, 20 * ms);
    accounts.stop(first, "a", 30 * ms);
    accounts.stop(second, "a", 40 * ms);
    accounts.start(first, "a", false, 100 * ms);
    accounts.stop(first, "a", 105 * ms);
    double seconds = 0;
    launches_of(accounts, "a", &seconds);
    EXPECT_NEAR(seconds, 0.035, 1e-12);
}

TEST_F(GpuAccounts, NeverCountLowInSilence) {
    Accounts accounts = make_accounts(2);
    Accounts::Thread thread;
    accounts.start(thread, "a", false, 1);
    for (std::uint32_t id = 1; id <= 3; ++id) accounts.launched(thread, id);
    accounts.add_records(std::array{Work{9, 0, GpuEvent::kernel_launches, 1, 0, 1, 2}});
    EXPECT_THAT(warnings, testing::HasSubstr("launch was not seen"));
    accounts.add_records(std::array{Work{1, 0, GpuEvent::kernel_launches, 1, 0, 1, 2}});
    EXPECT_TRUE(std::isnan(launches_of(accounts, "a")));
}

}  // namespace
}  // namespace likwid_auto::gpu
