// The numbers that a row of the record accumulates. Times are in ticks unless their names say otherwise.
#pragma once

#include <cstddef>
#include <cstring>
#include <utility>

#include "core/base/clock.h"
#include "core/model/activities.h"

namespace likwid_auto::core {

/// One perf counter's total over many intervals.
struct CounterTotals {
    double value = 0;             // Each interval's count, scaled up for the time that the counter missed in it.
    std::uint64_t total_ns = 0;   // The length of all intervals.
    std::uint64_t missed_ns = 0;  // The part of `total_ns` during which the counter was not on the PMU.
    /// The length of the intervals that were counted too briefly to be scaled. They add nothing to `value`.
    std::uint64_t unscaled_ns = 0;

    void add(const CounterTotals& more) noexcept {
        value += more.value;
        total_ns += more.total_ns;
        missed_ns += more.missed_ns;
        unscaled_ns += more.unscaled_ns;
    }
};

/// The shortest and the longest call. Both are 0 until there is one.
struct Extremes {
    std::uint64_t shortest = 0;
    std::uint64_t longest = 0;

    void add(const Extremes& more) noexcept {
        // A shortest time of 0 means "no call yet". Subtracting 1 makes it the largest value, so any real time wins.
        shortest = std::min(shortest - 1, more.shortest - 1) + 1;
        longest = std::max(longest, more.longest);
    }
};

/// One thread's calls of a region.
struct ThreadTotals {
    std::uint64_t calls = 0;
    PerActivity<std::uint64_t> ticks{};  // The closing wait stays 0 here: see member_times().
    /// In a parallel region: the time from each launch until this thread arrived at the closing barrier, plus the tasks
    /// that it ran there. In a thread's life: its share of the time during which any thread ran that start routine.
    std::uint64_t span = 0;
    std::uint64_t overhead = 0;  // The time that measuring took.
    std::uint64_t cpu_ns = 0;
    std::uint64_t page_faults = 0;
    std::uint64_t context_switches = 0;
    std::uint64_t migrations = 0;
    std::uint64_t skipped_calls = 0;  // Calls whose counters the governor did not read.
    std::uint64_t lost_calls = 0;     // Made without working counters.
    std::uint64_t untimed = 0;        // Waits and pieces of tasks that were only counted.
    std::uint64_t unread = 0;         // The time for which work's events were told from the waits' by an estimate.
    std::uint64_t last_span = 0;      // The latest call's part of `span`. All words before it are sums.
    Extremes extremes;

    void add(const ThreadTotals& more) noexcept { set_to_sum(*this, more); }

    /// Every marker's call runs these two, and the compiler does not use vectors for them by itself.
    [[gnu::always_inline]] void set_to_sum(const ThreadTotals& first, const ThreadTotals& second) noexcept {
        Extremes both = first.extremes;
        both.add(second.extremes);
        const std::uint64_t latest = second.last_span;
#pragma GCC unroll 16
        for (std::size_t at = 0; at < offsetof(ThreadTotals, last_span); at += sizeof(Pair))
            set_pair(at, first.pair(at) + second.pair(at));
        last_span = latest;
        extremes = both;
    }

    [[gnu::always_inline]] void clear() noexcept {
#pragma GCC unroll 16
        for (std::size_t at = 0; at < offsetof(ThreadTotals, last_span); at += sizeof(Pair)) set_pair(at, Pair{});
        last_span = 0;
        extremes = {};
    }

private:
    using Pair [[gnu::vector_size(16)]] = std::uint64_t;

    [[nodiscard]] Pair pair(std::size_t at) const noexcept {
        Pair words;
        std::memcpy(&words, reinterpret_cast<const char*>(this) + at, sizeof words);
        return words;
    }
    void set_pair(std::size_t at, Pair words) noexcept {
        std::memcpy(reinterpret_cast<char*>(this) + at, &words, sizeof words);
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
    std::uint64_t outermost = 0;  // The part of `wall` with two or more threads, and inside no other such team.

    void add(const LaunchTotals& more) noexcept {
        outermost += more.outermost;
        calls += more.calls;
        duration += more.duration;
        wall += more.wall;
        join += more.join;
        skipped_calls += more.skipped_calls;
        extremes.add(more.extremes);
    }
};

/// What the scheduler knows of the lives in a ThreadRow with the same key.
struct LifeTotals {
    std::uint64_t examined = 0;      // The length of the lives for which `preempted_ns` is known.
    std::uint64_t preempted_ns = 0;  // Ready to run, but without a CPU.
    std::array<char, 16> name{};     // The latest thread's own name.

    void add(const LifeTotals& more) noexcept {
        examined += more.examined;
        preempted_ns += more.preempted_ns;
        if (more.name[0] != '\0') name = more.name;
    }
};

/// A team member's ticks in each activity during `launches`, each multiplied by `scale`.
/// Workers are not told when the closing barrier opens, so the wait there is the launches' duration less the span.
[[nodiscard]] inline PerActivity<double> member_times(const ThreadTotals& member, const LaunchTotals& launches,
                                                      std::uint32_t team_size, double scale) noexcept {
    PerActivity<double> times{};
    for (const ActivityInfo& activity : activities)
        times[activity.id] = static_cast<double>(member.ticks[activity.id]) * scale;
    if (team_size == 1) times[Activity::work] += std::exchange(times[Activity::barrier], 0);  // It waits for nobody.
    if (team_size == 1 || launches.calls == 0) return times;
    // While the program runs, or after it was killed, a thread can be a call ahead of the launches, or behind them.
    const bool one_ahead = member.calls == launches.calls + 1;
    const auto span = static_cast<double>(one_ahead ? elapsed(member.last_span, member.span) : member.span);
    const double attended = one_ahead ? 1 : static_cast<double>(member.calls) / static_cast<double>(launches.calls);
    times[Activity::closing] += std::max(0.0, static_cast<double>(launches.duration) * attended - span) * scale;
    return times;
}

}  // namespace likwid_auto::core
