#include "core/counters/counter_reading.h"

#include <algorithm>

namespace likwid_auto::core {

CounterTotals count_between(const CounterReading& start, const CounterReading& end,
                            std::uint64_t interval_ns) noexcept {
    interval_ns = std::max<std::uint64_t>(interval_ns, 1);
    const CounterTotals unscaled{0, interval_ns, interval_ns, interval_ns};
    if (!start.valid || !end.valid || end.count < start.count) return unscaled;

    const std::uint64_t count = end.count - start.count;
    const std::uint64_t missed_ns = elapsed(start.missed_ns, end.missed_ns);
    const bool never_ran = count == 0 && end.running_ns == start.running_ns;
    const std::uint64_t noise_ns = end.rough_times && !never_ran ? 10'000 : 0;
    const double value = static_cast<double>(count) * end.scale;
    if (missed_ns <= noise_ns) return {value, interval_ns, 0, 0};

    // If the counted time is short, and under a twentieth of the interval, scaling would magnify the error of that
    // time too much. The interval is left out, and counter_value() fills it in at the other intervals' rate.
    constexpr std::uint64_t largest_factor = 20;
    constexpr std::uint64_t long_enough_ns = 500'000;  // The kernel's shortest turn on a PMU is 1 ms.
    const std::uint64_t counted_ns = elapsed(missed_ns, interval_ns);
    if (never_ran || (counted_ns < long_enough_ns && counted_ns * largest_factor < interval_ns)) return unscaled;
    return {value * static_cast<double>(interval_ns) / static_cast<double>(counted_ns), interval_ns, missed_ns, 0};
}

#if defined(__x86_64__)

std::uint64_t read_pmu_register(std::uint32_t index) noexcept {
    std::uint32_t low = 0;
    std::uint32_t high = 0;
    asm volatile("rdpmc" : "=a"(low), "=d"(high) : "c"(index - 1) : "memory");
    return std::uint64_t{high} << 32 | low;
}

#else

// The register is part of the instruction, so each has a case of its own.
#define READ_REGISTER(page_index, name)                           \
    case page_index:                                              \
        asm volatile("mrs %0, " name : "=r"(value) : : "memory"); \
        break;
#define READ_EVENT_COUNTER(n) READ_REGISTER(n + 1, "pmevcntr" #n "_el0")
#define READ_FIVE(a, b, c, d, e) \
    READ_EVENT_COUNTER(a) READ_EVENT_COUNTER(b) READ_EVENT_COUNTER(c) READ_EVENT_COUNTER(d) READ_EVENT_COUNTER(e)

std::uint64_t read_pmu_register(std::uint32_t index) noexcept {
    std::uint64_t value = 0;
    switch (index) {
        READ_FIVE(0, 1, 2, 3, 4)
        READ_FIVE(5, 6, 7, 8, 9)
        READ_FIVE(10, 11, 12, 13, 14)
        READ_FIVE(15, 16, 17, 18, 19)
        READ_FIVE(20, 21, 22, 23, 24)
        READ_FIVE(25, 26, 27, 28, 29)
        READ_EVENT_COUNTER(30)
        READ_REGISTER(32, "pmccntr_el0")
        READ_REGISTER(33, "s3_3_c9_c4_0")  // pmicntr_el0, which older assemblers do not know.
        default: break;
    }
    return value;
}

#endif

}  // namespace likwid_auto::core
