// Groups and kinds of core, with the kernel's software events standing in for a PMU's.
#include "core/counters/thread_counters.h"

#include <gtest/gtest.h>

#include <memory>

#include "tests/support/subject.h"

namespace likwid_auto::core {
namespace {

PlannedGroup one_event(std::initializer_list<std::uint64_t> kinds, float scale = 1) {
    PlannedGroup group{
        .event_count = 1, .thread_counter_count = 1, .uses_pmu = true, .sources = {Source::thread_counter}};
    ThreadCounter& counter = group.thread_counters[0];
    counter.scale = scale;
    for (const std::uint64_t config : kinds)
        counter.encodings.at(counter.encoding_count++) = {.type = PERF_TYPE_SOFTWARE, .config = config};
    return group;
}

class ThreadCountersTest : public testing::Test {
protected:
    void SetUp() override {
        const auto plan = std::make_unique<Plan>();
        plan->group_count = 3;
        plan->groups[0] = one_event({PERF_COUNT_SW_PAGE_FAULTS});
        plan->groups[1] = one_event({PERF_COUNT_SW_PAGE_FAULTS, PERF_COUNT_SW_PAGE_FAULTS_MIN});
        plan->groups[2] = one_event({PERF_COUNT_SW_PAGE_FAULTS}, 4);
        if (counters.open(*plan) != 0) GTEST_SKIP() << "perf_event_open is not permitted here";
    }
    void TearDown() override { counters.close(); }

    [[nodiscard]] CounterReading read(std::size_t group, std::uint64_t cpu_ns) const {
        CounterReading reading;
        counters.read(group, {&reading, 1}, cpu_ns);
        return reading;
    }

    ThreadCounters counters;
};

TEST_F(ThreadCountersTest, KindsOfCoreAreAddedAndNotScaled) {
    const CounterReading start = read(1, 0);
    touch_pages(1000);
    const CounterTotals counted = count_between(start, read(1, 0), 1'000'000);
    EXPECT_NEAR(counted.value, 2000, 50);
    EXPECT_EQ(counted.missed_ns, 0);
}

TEST_F(ThreadCountersTest, TheScaleOfSysfsIsApplied) {
    const CounterReading start = read(2, 0);
    touch_pages(1000);
    EXPECT_NEAR(count_between(start, read(2, 0), 1'000'000).value, 4000, 100);
}

TEST_F(ThreadCountersTest, AGroupThatIsOffMissesThatTime) {
    const CounterReading start = read(0, 0);
    touch_pages(1000);
    counters.select(1, 1'000'000);
    touch_pages(3000);
    counters.select(0, 4'000'000);
    const CounterTotals counted = count_between(start, read(0, 4'000'000), 4'000'000);
    EXPECT_EQ(counted.missed_ns, 3'000'000);
    EXPECT_NEAR(counted.value, 4 * 1000, 200);
}

}  // namespace
}  // namespace likwid_auto::core
