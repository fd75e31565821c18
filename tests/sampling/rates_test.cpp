// When samples are taken, and which of them fell into the kernel.
#include <gmock/gmock.h>

#include <random>

#include "tools/collector/sampling/duty_cycle.h"
#include "tools/collector/sampling/sample_rate.h"
#include "tools/collector/sampling/system_time.h"

namespace likwid_auto::collector {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

/// The samples that busy threads give from one age of a run to another.
double samples_between(SampleRate& rate, double from_s, double to_s, double threads, std::size_t depth = 5) {
    constexpr double step_s = 0.02;
    double all = 0;
    for (int step = 1; from_s + step * step_s <= to_s; ++step) {
        const double taken = threads * step_s * 1e9 / static_cast<double>(rate.period_ns());
        const auto samples = static_cast<std::size_t>(std::lround(taken));
        rate.update(from_s + step * step_s, samples, samples * depth);
        all += taken;
    }
    return all;
}

TEST(SampleRate, AShortRunHasEnoughAndALongOneIsSampledSlowly) {
    SampleRate rate;
    EXPECT_NEAR(samples_between(rate, 0, 1, 1), 329, 10);
    EXPECT_NEAR(samples_between(rate, 1, 10, 1), 823, 20);
    EXPECT_NEAR(samples_between(rate, 10, 100, 1), 1935, 20);
    EXPECT_NEAR(samples_between(rate, 100, 200, 1), 1029, 20);
}

TEST(SampleRate, AWideTeamIsSampledMoreSlowlyButItsSerialCodeIsNot) {
    SampleRate rate;
    samples_between(rate, 0, 0.1, 128);
    EXPECT_LE(samples_between(rate, 0.1, 1.1, 128), SampleRate::most_per_second);
    EXPECT_EQ(rate.main_period_ns(), SampleRate::first_period_ns);
}

TEST(SampleRate, ABriefThreadInALongRunIsSampledFaster) {
    SampleRate rate;
    rate.update(100, 0, 0);
    EXPECT_EQ(rate.period_ns(1'000'000), SampleRate::first_period_ns);
    EXPECT_EQ(rate.period_ns(100'000'000), 4 * SampleRate::first_period_ns);
    EXPECT_EQ(rate.period_ns(5'000'000'000), 32 * SampleRate::first_period_ns);
}

TEST(SampleRate, DeepStacksAreSampledMoreSlowly) {
    SampleRate rate;
    samples_between(rate, 0, 0.1, 16, 128);
    EXPECT_LE(samples_between(rate, 0.1, 1.1, 16, 128), SampleRate::most_per_second / 8);
}

TEST(DutyCycle, AThreadThatSwitchesOftenIsSampledLessAndLosesNoWeight) {
    constexpr std::uint64_t step_ns = 1'000'000;
    DutyCycle duty;
    std::uint64_t now_ns = 0;
    // For how many of 1,000 steps it is on, and how many those stand for.
    const auto run_with = [&](int switches_in_step) {
        std::pair<int, double> seen;
        for (int step = 0; step < 1000; ++step) {
            for (int i = 0; i < switches_in_step && duty.is_on(); ++i) duty.count_switch();
            seen.first += duty.is_on() ? 1 : 0;
            seen.second += duty.is_on() ? static_cast<double>(duty.factor()) : 0;
            duty.update(now_ns += step_ns);
        }
        return seen;
    };
    EXPECT_EQ(run_with(7), std::pair(1000, 1000.0));
    const auto busy = run_with(100);
    EXPECT_NEAR(busy.first, 135, 10);
    const auto calm = run_with(0);
    EXPECT_GT(calm.first, 850);
    EXPECT_EQ(busy.second + calm.second, 2000);
}

TEST(SystemTime, ASampleThatDoesNotComeWasInTheKernel) {
    SystemTime time;
    time.restart(1000, 100);
    EXPECT_THAT(time.sampled(1100), IsEmpty());
    EXPECT_THAT(time.sampled(1240), IsEmpty());  // It is only late.
    EXPECT_THAT(time.sampled(1540), ElementsAre(1340, 1440));
    EXPECT_THAT(time.quiet_until(1700), ElementsAre(1640));
}

TEST(SystemTime, TimeOffTheCpuIsNone) {
    SystemTime time;
    time.restart(0, 100);
    EXPECT_THAT(time.quiet_until(5000), IsEmpty());
    time.switched_in(6000);
    EXPECT_THAT(time.switched_out(6060), IsEmpty());
    EXPECT_THAT(time.quiet_until(9000), IsEmpty());
    time.switched_in(10'000);
    EXPECT_THAT(time.switched_out(10'100), ElementsAre(10'040));
}

TEST(SystemTime, EveryMissedSampleIsFoundWhateverTheSchedule) {
    constexpr std::uint64_t period = 1000;
    for (unsigned seed = 0; seed < 50; ++seed) {
        std::mt19937 random(seed);
        SystemTime time;
        time.restart(0, period);
        SystemTime::Times missed, found;
        const auto keep = [&](const SystemTime::Times& times) {
            found.insert(found.end(), times.begin(), times.end());
        };
        std::uint64_t now = 0;
        std::uint64_t until_due = period;
        for (int slice = 0; slice < 40; ++slice) {
            time.switched_in(now += random() % 5000);
            std::uint64_t left = 1 + random() % 4000;
            for (; left >= until_due; until_due = period) {
                now += until_due;
                left -= until_due;
                if (random() % 2 == 0)
                    missed.push_back(now);
                else
                    keep(time.sampled(now));
            }
            until_due -= left;
            keep(time.switched_out(now += left));
        }
        time.switched_in(now);
        keep(time.sampled(now + until_due));
        EXPECT_EQ(found, missed) << seed;
    }
}

}  // namespace
}  // namespace likwid_auto::collector
