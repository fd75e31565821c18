// The one place that calls perf_event_open.
#pragma once

#include <linux/perf_event.h>
#include <sys/types.h>

#include <bit>
#include <cstdint>

#include "core/record/plan.h"

namespace likwid_auto::core {

/// The registers that a sample with a stack holds.
#if defined(__x86_64__)
inline constexpr std::uint64_t sampled_registers = 0xFF01FF;  // ax, bx, cx, dx, si, di, bp, sp, ip, and r8 to r15.
#else
inline constexpr std::uint64_t sampled_registers = 0x1'FFFF'FFFF;  // x0 to x30, sp and pc.
#endif

/// The size of a sample with that much of the stack. Beside it and the registers it has the header, the address, the
/// time, the registers' kind, and the stack's size before and after it.
[[nodiscard]] constexpr std::size_t bytes_of_sample(std::size_t stack_bytes) noexcept {
    return stack_bytes == 0 ? 16 : 8 * (6 + std::popcount(sampled_registers)) + stack_bytes;
}

/// The size of a thread's ring of samples.
inline constexpr std::size_t usual_ring_bytes = std::size_t{256} << 10;

/// Under a tight `ulimit -v`, the program and the collector need their memory for other things.
[[nodiscard]] bool has_memory_for_sampling() noexcept;

/// For an event that is off at first, and samples a thread's CPU time. Without a stack, a sample has only the address.
[[nodiscard]] perf_event_attr sampling_attributes(std::uint64_t period_ns, std::uint32_t stack_bytes) noexcept;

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
