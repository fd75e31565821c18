// The numbers that a row of the record accumulates. Times are in ticks unless their names say otherwise.
#pragma once

#include <algorithm>
#include <cstdint>

namespace likwid_auto::core {

/// One perf counter's total over many intervals.
struct CounterTotals {
    double value = 0;             // Scaled, interval by interval, for the time that the kernel gave to others.
    std::uint64_t total_ns = 0;   // The time that should have been counted.
    std::uint64_t missed_ns = 0;  // The part of it that was not.
    std::uint64_t blind_ns = 0;   // The part of that in intervals too little counted to scale; not in `value`.

    void add(const CounterTotals& more) noexcept {
        value += more.value;
        total_ns += more.total_ns;
        missed_ns += more.missed_ns;
        blind_ns += more.blind_ns;
    }
};

/// The shortest and the longest call. Both are 0 until there is one.
struct Extremes {
    std::uint64_t shortest = 0;
    std::uint64_t longest = 0;

    void add(const Extremes& more) noexcept {
        shortest = std::min(shortest - 1, more.shortest - 1) + 1;  // 0 wraps round, and so loses.
        longest = std::max(longest, more.longest);
    }
};

/// One thread's calls of a region.
struct ThreadTotals {
    std::uint64_t calls = 0;
    std::uint64_t work = 0;
    std::uint64_t barrier = 0;  // Inner barriers only.
    std::uint64_t lock = 0;
    /// Parallel region: from each launch until this thread arrived at the closing barrier, plus the tasks that it ran
    /// there. The launches' duration less this is the closing wait, so no thread has to tell another its times.
    /// A thread's life: its share of the time during which any thread ran that routine.
    std::uint64_t span = 0;
    std::uint64_t overhead = 0;  // Our own.
    std::uint64_t cpu_ns = 0;
    std::uint64_t page_faults = 0;
    std::uint64_t context_switches = 0;
    std::uint64_t migrations = 0;
    std::uint64_t skipped_calls = 0;  // Left out by the governor; the counted ones are weighted to stand for them.
    std::uint64_t lost_calls = 0;     // Made without working counters.
    Extremes extremes;
    std::uint64_t last_span = 0;  // Lets a reader leave out a call whose launch has not ended.

    void add(const ThreadTotals& more) noexcept {
        calls += more.calls;
        work += more.work;
        barrier += more.barrier;
        lock += more.lock;
        span += more.span;
        overhead += more.overhead;
        cpu_ns += more.cpu_ns;
        page_faults += more.page_faults;
        context_switches += more.context_switches;
        migrations += more.migrations;
        skipped_calls += more.skipped_calls;
        lost_calls += more.lost_calls;
        extremes.add(more.extremes);
        last_span = more.last_span;
    }
};

/// The launches of a parallel region with one team size. A row of socket-wide counters has only the calls.
struct LaunchTotals {
    std::uint64_t calls = 0;
    std::uint64_t duration = 0;
    std::uint64_t wall = 0;  // Less than `duration` where launches overlap.
    std::uint64_t join = 0;  // From the last arrival to the end; sampled and weighted for short calls.
    std::uint64_t skipped_calls = 0;
    Extremes extremes;

    void add(const LaunchTotals& more) noexcept {
        calls += more.calls;
        duration += more.duration;
        wall += more.wall;
        join += more.join;
        skipped_calls += more.skipped_calls;
        extremes.add(more.extremes);
    }
};

}  // namespace likwid_auto::core
