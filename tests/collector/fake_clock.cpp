#include "tests/collector/fake_clock.h"

#include <atomic>

#include "core/base/clock.h"

namespace {

std::atomic<std::uint64_t> fake_ns{0};

int read_fake_clock(clockid_t clock, timespec* now) {
    const std::uint64_t ns = fake_ns;
    if (clock != CLOCK_MONOTONIC || ns == 0) return clock_gettime(clock, now);
    *now = {static_cast<time_t>(ns / 1'000'000'000), static_cast<long>(ns % 1'000'000'000)};
    return 0;
}

}  // namespace

void likwid_auto::test::set_clock(std::uint64_t ns) {
    core::ticks_from_cpu = false;
    core::read_clock = read_fake_clock;
    fake_ns = ns;
}
