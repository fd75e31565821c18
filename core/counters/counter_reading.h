// Reading one perf counter, and turning two readings into a count.
#pragma once

#include <linux/perf_event.h>

#include <atomic>
#include <cstdint>

#include "core/base/clock.h"
#include "core/counters/perf_event.h"
#include "core/record/totals.h"

namespace likwid_auto::core {

struct CounterReading {
    std::uint64_t count = 0;
    std::uint64_t missed_ns = 0;   // The time for which it was enabled but not on the PMU.
    std::uint64_t running_ns = 0;  // From a user-space read: as of the last time that the kernel scheduled it.
    bool valid = false;
    bool rough_times = false;  // The times come from several reads, and may be microseconds off.
    float scale = 1;           // From raw counts to the event's unit.

    [[nodiscard]] static CounterReading from(const PerfReading& reading) noexcept {
        return {reading.count, elapsed(reading.running_ns, reading.enabled_ns), reading.running_ns, true};
    }
};

/// What a counter counted between two readings, `interval_ns` of its thread's or CPU's time apart.
[[nodiscard]] CounterTotals count_between(const CounterReading& start, const CounterReading& end,
                                          std::uint64_t interval_ns) noexcept;

/// The hardware register that the user page calls `index`.
[[nodiscard]] std::uint64_t read_pmu_register(std::uint32_t index) noexcept;

/// Reads a counter of the calling thread without a system call. False if it is not on the PMU now, or not allowed.
[[nodiscard]] inline bool read_in_user_space(const volatile perf_event_mmap_page& page,
                                             CounterReading& reading) noexcept {
    constexpr int attempts = 4;  // Bounded, since under a debugger every step changes the page.
    for (int attempt = 0; attempt < attempts; ++attempt) {
        const std::uint32_t lock = page.lock;
        std::atomic_signal_fence(std::memory_order_seq_cst);
        const std::uint32_t index = page.index;
        if (page.cap_user_rdpmc == 0 || index == 0) return false;
        const unsigned unused_bits = (64U - page.pmc_width) & 63U;
        const auto value = static_cast<std::int64_t>(read_pmu_register(index) << unused_bits) >> unused_bits;
        const std::uint64_t count = static_cast<std::uint64_t>(page.offset) + static_cast<std::uint64_t>(value);
        reading = CounterReading::from({count, page.time_enabled, page.time_running});
        std::atomic_signal_fence(std::memory_order_seq_cst);
        if (page.lock == lock) return true;
    }
    return false;
}

}  // namespace likwid_auto::core
