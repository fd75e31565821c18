// Timers on the clock that the profiler itself uses.

#include <algorithm>
#include <chrono>
#include <thread>

#include "api/entry.h"
#include "config/machine/machine.h"
#include "core/base/clock.h"
#include "likwid-auto/likwid.h"
#include "support/text.h"

namespace likwid_auto::api {
namespace {

constinit core::ClockAnchor loaded_at;

[[gnu::constructor]] void choose_clock() {
    core::ticks_from_cpu = core::cpu_has_steady_counter();
    loaded_at = core::ClockAnchor::now();
}

struct Calibration {
    std::uint64_t ticks_per_s = 0;
    std::uint64_t baseline = UINT64_MAX;

    Calibration() {
        constexpr std::uint64_t enough_ns = 10'000'000;  // Gives an error of a few parts in a million.
        std::this_thread::sleep_for(
            std::chrono::nanoseconds(core::elapsed(core::clock_ns(), loaded_at.ns + enough_ns)));
        ticks_per_s = static_cast<std::uint64_t>(std::llround(1e9 / loaded_at.ns_per_tick()));
        for (int attempt = 0; attempt < 100; ++attempt) {
            TimerData timer;
            timer_start(&timer);
            timer_stop(&timer);
            baseline = std::min(baseline, core::elapsed(timer.start.int64, timer.stop.int64));
        }
    }
};

}  // namespace
}  // namespace likwid_auto::api

using namespace likwid_auto;
using namespace likwid_auto::api;

void timer_init() { std::ignore = global<Calibration>(); }

void timer_finalize() {}

void timer_start(TimerData* timer) {
    if (timer != nullptr) timer->start.int64 = core::ticks();
}

void timer_stop(TimerData* timer) {
    if (timer != nullptr) timer->stop.int64 = core::ticks();
}

void timer_reset(TimerData* timer) {
    if (timer != nullptr) *timer = {};
}

uint64_t timer_printCycles(const TimerData* timer) {
    if (timer == nullptr) return 0;
    return core::elapsed(timer_getBaseline(), core::elapsed(timer->start.int64, timer->stop.int64));
}

double timer_print(const TimerData* timer) {
    return static_cast<double>(timer_printCycles(timer)) / static_cast<double>(timer_getCycleClock());
}

uint64_t timer_getCpuClock() { return global<Calibration>().ticks_per_s; }

uint64_t timer_getCycleClock() { return global<Calibration>().ticks_per_s; }

uint64_t timer_getBaseline() { return global<Calibration>().baseline; }

uint64_t timer_getCpuClockCurrent(int cpu) {
    return guarded(std::uint64_t{0}, [&] {
        const auto khz = config::first_line(fmt::format("/sys/devices/system/cpu/cpu{}/cpufreq/scaling_cur_freq", cpu));
        return parse_number<std::uint64_t>(khz).value_or(0) * 1000;
    });
}

int timer_sleep(unsigned long microseconds) {
    const timespec span{static_cast<time_t>(microseconds / 1'000'000),
                        static_cast<long>(microseconds % 1'000'000 * 1000)};
    return nanosleep(&span, nullptr);
}
