// From readings to counts: exact, estimated or unknown, and never negative.
#include <gtest/gtest.h>

#include <random>

#include "core/counters/counter_reading.h"
#include "core/counters/governor.h"
#include "core/record/event_value.h"

namespace likwid_auto::core {
namespace {

/// One interval of 1 ms in which the counter ran for `running_ns` and counted `count`.
CounterTotals interval(std::uint64_t count, std::uint64_t running_ns) {
    return count_between(CounterReading::from({500, 7'000'000, 4'000'000}),
                         CounterReading::from({500 + count, 8'000'000, 4'000'000 + running_ns}), 1'000'000);
}

EventValue total_of(std::initializer_list<CounterTotals> intervals) {
    CounterTotals sum;
    for (const CounterTotals& one : intervals) sum.add(one);
    return counter_value(sum, intervals.size(), 0);
}

TEST(Multiplexing, FullHalfAndNoCoverage) {
    EXPECT_EQ(total_of({interval(123, 1'000'000)}).value, 123);
    EXPECT_EQ(total_of({interval(123, 1'000'000)}).coverage, 1);
    EXPECT_EQ(total_of({interval(123, 500'000)}).value, 246);
    EXPECT_EQ(total_of({interval(123, 500'000)}).coverage, 0.5);
    EXPECT_TRUE(std::isnan(total_of({interval(0, 0)}).value));
    EXPECT_EQ(total_of({interval(0, 1'000'000)}).value, 0);
}

TEST(Multiplexing, EachIntervalIsScaledByItself) {
    EXPECT_EQ(total_of({interval(1000, 1'000'000), interval(10, 250'000)}).value, 1040);
    // One that was never counted takes the others' rate.
    const EventValue with_gap = total_of({interval(1000, 1'000'000), interval(0, 0)});
    EXPECT_EQ(with_gap.value, 2000);
    EXPECT_EQ(with_gap.coverage, 0.5);
}

TEST(Multiplexing, ALongIntervalIsScaledFromATinyShare) {
    // A second in which 64 processes took turns on one register.
    const EventValue value = total_of({count_between(
        CounterReading::from({}), CounterReading::from({1000, 1'024'000'000, 16'000'000}), 1'024'000'000)});
    EXPECT_EQ(value.value, 64'000);
    EXPECT_EQ(value.coverage, 1.0 / 64);
}

TEST(Multiplexing, TurnsBetweenKindsOfCoreAreNotScaled) {
    CounterReading end = CounterReading::from({900, 1'000'000, 998'000});
    end.rough_times = true;
    const EventValue value = total_of({count_between(CounterReading::from({}), end, 1'000'000)});
    EXPECT_EQ(value.value, 900);
    EXPECT_EQ(value.coverage, 1);
}

TEST(Multiplexing, AnyReadingsGiveASaneCount) {
    std::mt19937_64 random(1);
    const auto reading = [&] {
        CounterReading made = CounterReading::from({random() % 1000, random() % 1000, random() % 1000});
        made.valid = random() % 10 != 0;
        return made;
    };
    for (int i = 0; i < 100'000; ++i) {
        const CounterReading start = reading();
        const CounterReading end = reading();
        const EventValue value = total_of({count_between(start, end, random() % 1000)});
        if (std::isnan(value.value)) continue;
        ASSERT_TRUE(start.valid && end.valid);
        ASSERT_GE(value.value, static_cast<double>(end.count - start.count));
        ASSERT_LE(value.value, 20'000);
        ASSERT_GT(value.coverage, 0);
        ASSERT_TRUE(value.coverage < 1 || value.value == static_cast<double>(end.count - start.count));
    }
}

TEST(LostCounters, AreUnknownOrLabelled) {
    ThreadTotals totals;
    totals.calls = 4;
    totals.lost_calls = 1;
    EXPECT_EQ(os_value(totals, 30).value, 40);
    EXPECT_EQ(os_value(totals, 30).coverage, 0.75);
    totals.lost_calls = 4;
    EXPECT_TRUE(std::isnan(os_value(totals, 0).value));
}

TEST(Extremes, IgnoreTheEmptyOne) {
    Extremes extremes;
    for (const Extremes more : {Extremes{7, 7}, Extremes{}, Extremes{3, 9}, Extremes{5, 5}}) extremes.add(more);
    EXPECT_EQ(extremes.shortest, 3);
    EXPECT_EQ(extremes.longest, 9);
}

struct Governed {
    std::uint64_t counted = 0;
    std::uint64_t weights = 0;
    std::uint32_t first_skipped = 0;
};

Governed govern(std::uint32_t calls, std::uint64_t own_ticks, std::uint64_t reading_ticks) {
    Governor governor;
    Governed result;
    for (std::uint32_t call = 0; call < calls; ++call) {
        const std::uint32_t weight = governor.weight(call);
        if (weight == 0 && result.first_skipped == 0) result.first_skipped = call;
        if (weight == 0) continue;
        ++result.counted;
        result.weights += weight;
        governor.observe(own_ticks + reading_ticks, reading_ticks, 100);
    }
    return result;
}

TEST(Governor, LeavesCheapReadingAlone) {
    EXPECT_EQ(govern(100'000, 10'000, 199).counted, 100'000);
    EXPECT_EQ(govern(100'000, 200, 99).counted, 100'000);
    EXPECT_EQ(govern(1000, 100, 5000).counted, 1000);
}

TEST(Governor, KeepsCostlyReadingUnderHalfAPercent) {
    std::mt19937_64 random(2);
    for (int i = 0; i < 20; ++i) {
        constexpr std::uint32_t calls = 200'000;
        constexpr std::uint64_t own_ticks = 10'000;
        const std::uint64_t reading_ticks = 201 + random() % 50'000;
        const Governed result = govern(calls, own_ticks, reading_ticks);
        EXPECT_GE(result.first_skipped, 1000);
        EXPECT_LE((result.counted - 1003) * reading_ticks * 200, calls * own_ticks);
        EXPECT_NEAR(static_cast<double>(result.weights), calls, 1024);
    }
}

}  // namespace
}  // namespace likwid_auto::core
