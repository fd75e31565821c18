// The real x86 read loop, on a stand-in for the PMU: rdpmc faults, and a signal handler gives the register's value.
#include <gtest/gtest.h>
#include <ucontext.h>

#include <csignal>

#include "core/counters/counter_reading.h"

namespace likwid_auto::core {
namespace {

#if defined(__x86_64__)

struct StandInPmu {
    perf_event_mmap_page page;
    std::int64_t register_value;
    std::uint32_t asked_for;
    int reads;
    int reschedules;  // So many reads are interrupted by the kernel moving the event.
};
volatile StandInPmu pmu;

void emulate_rdpmc(int, siginfo_t*, void* context) {
    auto& registers = static_cast<ucontext_t*>(context)->uc_mcontext.gregs;
    if (std::string_view(reinterpret_cast<const char*>(registers[REG_RIP]), 2) != "\x0F\x33") std::abort();
    const std::int64_t bits = pmu.register_value & 0xFFFF'FFFF'FFFF;
    registers[REG_RAX] = bits & 0xFFFF'FFFF;
    registers[REG_RDX] = bits >> 32;
    registers[REG_RIP] += 2;
    pmu.asked_for = static_cast<std::uint32_t>(registers[REG_RCX]);
    pmu.reads = pmu.reads + 1;
    if (pmu.reads > pmu.reschedules) return;
    pmu.page.lock = pmu.page.lock + 2;
    pmu.page.index = 4;
    pmu.page.offset = 70'000;
    pmu.register_value = 5;
}

class Rdpmc : public testing::Test {
protected:
    void SetUp() override {
        struct sigaction action {};
        action.sa_sigaction = emulate_rdpmc;
        action.sa_flags = SA_SIGINFO;
        sigaction(SIGSEGV, &action, &before_);
        program(1, 0, 0);
        (void)read_pmu_register(1);
        if (pmu.reads == 0) GTEST_SKIP() << "rdpmc does not fault here";
    }
    void TearDown() override { sigaction(SIGSEGV, &before_, nullptr); }

    static void program(std::uint32_t index, std::int64_t offset, std::int64_t register_value, int reschedules = 0) {
        pmu.page.cap_user_rdpmc = 1;
        pmu.page.pmc_width = 48;
        pmu.page.index = index;
        pmu.page.offset = offset;
        pmu.page.time_enabled = 900;
        pmu.page.time_running = 600;
        pmu.register_value = register_value;
        pmu.reads = 0;
        pmu.reschedules = reschedules;
    }

    static std::optional<std::uint64_t> count() {
        CounterReading reading;
        if (!read_in_user_space(pmu.page, reading)) return std::nullopt;
        EXPECT_EQ(reading.missed_ns, 300);
        return reading.count;
    }

private:
    struct sigaction before_ {};
};

TEST_F(Rdpmc, AddsTheRegisterToTheOffset) {
    program(3, 17, 0x9'0000'0002);
    EXPECT_EQ(count(), 0x9'0000'0013);
    EXPECT_EQ(+pmu.asked_for, 2);
    program(0x4000'0002, 0, 8);  // One of Intel's fixed counters.
    EXPECT_EQ(count(), 8);
    EXPECT_EQ(+pmu.asked_for, 0x4000'0001);
}

TEST_F(Rdpmc, CountsThroughTheRegistersWrap) {
    program(1, 5000, -3);
    EXPECT_EQ(count(), 4997);
    program(1, 5000, 4);
    EXPECT_EQ(count(), 5004);
}

TEST_F(Rdpmc, TriesAgainWhenThePageChangesButNotForEver) {
    program(1, 0, 999, 1);
    EXPECT_EQ(count(), 70'005);
    EXPECT_EQ(+pmu.asked_for, 3);
    program(1, 0, 999, 1000);
    EXPECT_EQ(count(), std::nullopt);
    EXPECT_LT(+pmu.reads, 10);
}

TEST_F(Rdpmc, IsNotUsedOffThePmuOrWithoutLeave) {
    program(0, 0, 1);
    EXPECT_EQ(count(), std::nullopt);
    program(1, 0, 1);
    pmu.page.cap_user_rdpmc = 0;
    EXPECT_EQ(count(), std::nullopt);
    EXPECT_EQ(+pmu.reads, 0);
}

#else

TEST(Rdpmc, IsForX86) { GTEST_SKIP() << "scripts/test-arm64 tests this machine's user-space reads"; }

#endif

}  // namespace
}  // namespace likwid_auto::core
