// Time stamps. The hot path keeps raw ticks; they become seconds later, from two readings of both clocks.
#pragma once

#include <sys/time.h>

#include <atomic>
#include <cstdint>
#include <ctime>

namespace likwid_auto::core {

/// Whether ticks() reads the CPU's counter. Set before the first time stamp.
inline constinit std::atomic<bool> ticks_from_cpu{false};

/// Whether the CPU has a counter that we may read, and that runs at one rate in every power state.
[[nodiscard]] bool cpu_has_steady_counter() noexcept;

/// Whether it says that a hypervisor is below it. Only x86-64 tells.
[[nodiscard]] bool cpu_is_virtual() noexcept;

/// Sets ticks_from_cpu by that. It is for the start of a process's measuring, and so also for a forked child's.
void choose_tick_source() noexcept;

/// The kernel's clock_gettime. The C library's can be replaced, as libfaketime does, and the application and its
/// collector would then disagree about the time.
using ClockFunction = int(clockid_t, timespec*);
extern std::atomic<ClockFunction*> read_clock;

[[nodiscard]] inline std::uint64_t clock_ns(clockid_t clock = CLOCK_MONOTONIC) noexcept {
    timespec now{};
    read_clock.load(std::memory_order_relaxed)(clock, &now);
    return static_cast<std::uint64_t>(now.tv_sec) * 1'000'000'000 + static_cast<std::uint64_t>(now.tv_nsec);
}

[[nodiscard]] inline std::uint64_t to_ns(timeval time) noexcept {
    return static_cast<std::uint64_t>(time.tv_sec * 1'000'000'000 + time.tv_usec * 1000);
}

[[nodiscard]] std::uint64_t ticks_from_clock() noexcept;

[[nodiscard]] inline std::uint64_t ticks() noexcept {
    if (!ticks_from_cpu.load(std::memory_order_acquire)) [[unlikely]]
        return ticks_from_clock();
#if defined(__x86_64__)
    return __builtin_ia32_rdtsc();
#else
    std::uint64_t value = 0;
    asm volatile("mrs %0, cntvct_el0" : "=r"(value));
    return value;
#endif
}

/// `end - start`, or 0 where the readings are out of order, as two CPUs' clocks can be by a few ticks.
[[nodiscard]] constexpr std::uint64_t elapsed(std::uint64_t start, std::uint64_t end) noexcept {
    return end > start ? end - start : 0;
}

/// One moment on both clocks.
struct ClockAnchor {
    std::uint64_t ticks = 0;
    std::uint64_t ns = 0;

    [[nodiscard]] static ClockAnchor now() noexcept;
    /// The length of a tick, measured from this moment until now.
    [[nodiscard]] double ns_per_tick() const noexcept;
};

/// Reading the CPU's counter is about to raise a signal, so all time stamps come from a system call from now on. Ticks
/// keep the length that they have had since `first`, which is null if none has been taken.
void stop_reading_cpu_counter(const ClockAnchor* first) noexcept;

}  // namespace likwid_auto::core
