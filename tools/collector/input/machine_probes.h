// What the collector measures of the machine itself, so that findings need not assume it.
#pragma once

#include <optional>
#include <vector>

namespace likwid_auto::collector {

/// The time of some CPUs since the machine started.
struct CpuTimes {
    double busy_s = 0;
    double stolen_s = 0;  // The hypervisor ran another virtual machine.
};

/// Empty without /proc/stat.
[[nodiscard]] std::optional<CpuTimes> read_cpu_times(const std::vector<int>& sorted_cpus);

/// The kernel's bound for the error of the system clock. Empty unless NTP or the like keeps that synchronised.
[[nodiscard]] std::optional<double> read_clock_error_s();

struct PagePrices {
    double fault_s = 0;
    double release_s = 0;
};

/// For a program that took this many faults on this many threads. It touches and unmaps at most 16 MiB, on threads of
/// its own, since faults cost more when they miss the cache and contend. Empty without the memory or the threads.
[[nodiscard]] std::optional<PagePrices> measure_page_prices(double faults, std::size_t threads);

/// What perf events cost a thread in the kernel.
struct KernelPrices {
    double interrupt_s = 0;
    double switch_s = 0;
};

/// Measuring these would cost more than they do in a short run, so they are typical figures: see docs/overhead.md.
[[nodiscard]] KernelPrices usual_kernel_prices();

}  // namespace likwid_auto::collector
