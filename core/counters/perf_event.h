// The one place that calls perf_event_open.
#pragma once

#include <linux/perf_event.h>
#include <sys/types.h>

#include <cstdint>

#include "core/record/plan.h"

namespace likwid_auto::core {

/// Whose events to count, in perf_event_open's terms. The default is the calling thread on any CPU.
struct PerfTarget {
    pid_t pid = 0;
    int cpu = -1;
};

/// What read() returns for an event opened with counting_attributes().
struct PerfReading {
    std::uint64_t count = 0;
    std::uint64_t enabled_ns = 0;
    std::uint64_t running_ns = 0;
};

/// Attributes of an enabled counting event that reads as a PerfReading.
[[nodiscard]] perf_event_attr counting_attributes(const Encoding& encoding) noexcept;

/// A close-on-exec descriptor, or -errno.
[[nodiscard]] int open_perf_event(const perf_event_attr& attributes, PerfTarget target = {}, int leader = -1) noexcept;

}  // namespace likwid_auto::core
