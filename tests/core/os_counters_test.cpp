// The path without system calls gives what the kernel gives.
#include "core/counters/os_counters.h"

#include <gtest/gtest.h>
#include <sched.h>

#include <random>

#include "tests/support/subject.h"

namespace likwid_auto::core {
namespace {

TEST(OsCounters, TheSelfTestAlwaysGivesTheSameAnswer) {
    constexpr int tries = 2000;
    int passed = 0;
    for (int i = 0; i < tries; ++i) passed += OsCounters::tripwire_works() ? 1 : 0;
    if (passed == 0) GTEST_SKIP() << "perf_event is denied, or this kernel's user page does not move";
    EXPECT_EQ(passed, tries);
}

TEST(OsCounters, QuickSamplesLieBetweenTheKernels) {
    if (!OsCounters::tripwire_works()) GTEST_SKIP() << "perf_event is denied, or this kernel's user page does not move";
    ticks_from_cpu = cpu_has_steady_counter();
    const ClockAnchor anchor = ClockAnchor::now();
    sleep_ms(5);
    OsCounters quick;
    OsCounters reference;
    ASSERT_EQ(quick.open(anchor, true), 0);
    ASSERT_EQ(reference.open(anchor, false), 0);
    const auto sample = [&](int& quick_samples) {
        OsSample taken;
        if (!quick.sample_quickly(ticks(), taken)) return quick.sample_from_kernel();
        ++quick_samples;
        return taken;
    };

    // Two counters started at different times, so each is compared by its growth from an early sample.
    int quick_samples = 0;
    const OsSample earliest = reference.sample_from_kernel();
    const OsSample start = sample(quick_samples);
    const OsSample latest = reference.sample_from_kernel();
    std::mt19937 random(3);
    constexpr int rounds = 5000;
    for (int round = 0; round < rounds; ++round) {
        const auto choice = random() % 200;
        if (choice == 0) touch_pages(300 + random() % 300);
        if (choice == 1) usleep(50);
        if (choice == 2) sched_yield();
        const OsSample before = reference.sample_from_kernel();
        if (choice > 150) touch_pages(1);
        const OsSample taken = sample(quick_samples);
        const OsSample after = reference.sample_from_kernel();
        for (const auto field : {&OsSample::page_faults, &OsSample::context_switches, &OsSample::cpu_ns}) {
            const std::uint64_t slack = field == &OsSample::cpu_ns ? 200'000 : 0;
            const std::uint64_t touched = field == &OsSample::page_faults && choice > 150 ? 1 : 0;
            ASSERT_GE(taken.*field - start.*field + slack + latest.*field, before.*field + touched) << round;
            ASSERT_LE(taken.*field - start.*field, after.*field - earliest.*field + slack) << round;
        }
    }
    EXPECT_GT(quick_samples, rounds / 10);
    quick.close();
    reference.close();
}

}  // namespace
}  // namespace likwid_auto::core
