// When samples are taken, and which of them fell into the kernel.
#include <gmock/gmock.h>

#include <random>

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
        const double taken = threads * step_s * 1e9 / static_cast<double>(rate.period_ns(false));
        const auto samples = static_cast<std::size_t>(std::lround(taken));
        rate.update(from_s + step * step_s, samples, samples * depth);
        all += taken;
    }
    return all;
}

TEST(SampleRate, AShortRunHasEnoughAndALongOneIsSampledSlowly) {
    SampleRate rate;
    EXPECT_NEAR(samples_between(rate, 0, 1, 1), 400, 20);
    EXPECT_LT(samples_between(rate, 1, 100, 1), 3500);
    EXPECT_NEAR(samples_between(rate, 100, 200, 1), 1260, 20);
}

TEST(SampleRate, AWideTeamIsSampledMoreSlowlyButItsSerialCodeIsNot) {
    SampleRate rate;
    samples_between(rate, 0, 0.1, 128);
    EXPECT_LE(samples_between(rate, 0.1, 1.1, 128), SampleRate::most_per_second);
    EXPECT_EQ(rate.period_ns(true), SampleRate::first_period_ns);
}

TEST(SampleRate, DeepStacksAreSampledMoreSlowly) {
    SampleRate rate;
    samples_between(rate, 0, 0.1, 16, 128);
    EXPECT_LE(samples_between(rate, 0.1, 1.1, 16, 128), SampleRate::most_per_second / 8);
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
        const auto keep = [&](const SystemTime::Times& times) { found.insert(found.end(), times.begin(), times.end()); };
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
