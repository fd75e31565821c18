// Measures one call of a region on one thread, lap by lap.
#pragma once

#include <span>
#include <utility>

#include "core/counters/os_counters.h"
#include "core/counters/thread_counters.h"
#include "core/record/row.h"

namespace likwid_auto::core {

/// What our own steps take on this machine, in ticks, without reading counters from the PMU or the kernel.
struct Costs {
    std::uint64_t change = 0;          // The start or end of a call, a wait or a task, measured in full.
    std::uint64_t counted_change = 0;  // One that is only counted.
};

/// A thread's counters, and what reading them costs.
struct Instruments {
    OsCounters os;
    ThreadCounters counters;
    std::array<std::uint8_t, max_groups> counter_counts{};
    std::uint16_t competing_groups = 0;  // A bit for each group that uses the PMU, if more than one does.
    std::span<CounterReading> scratch;
    std::uint64_t microsecond = 1;  // In ticks.
    Costs costs;
    // In ticks. Each is the least that was seen, since a longer reading was probably interrupted.
    std::uint64_t kernel_sample_cost = UINT64_MAX;
    std::array<std::uint64_t, max_groups> counter_reading_cost{};

    /// What reading a group adds to Costs::change at present.
    [[nodiscard]] std::uint64_t reading_cost(std::uint8_t group) const noexcept {
        const bool asks_kernel = !os.has_tripwire() && kernel_sample_cost != UINT64_MAX;
        return counter_reading_cost[group] + (asks_kernel ? kernel_sample_cost : 0);
    }
};

/// Only work is counted: events that happen while the thread waits are left out.
class Meter {
public:
    /// Gets room for any group's counters. False if there is no memory.
    [[nodiscard]] bool reserve(const Instruments& instruments) noexcept;

    /// The counts will stand for `weight` calls. With 0, only times are taken.
    void start(Instruments& instruments, std::uint8_t group, std::uint32_t weight = 1) noexcept {
        reset(instruments, group, weight);
        mark_ = ticks();
        if (!counts_.empty() || (weight != 0 && !instruments.os.sample_quickly(mark_, os_))) [[unlikely]] {
            start_slowly(instruments);
        }
    }

    /// The same for a call that began at `then`. Unless `weight` is 0, the group must have no counters but the OS's.
    void start_from(const Instruments& instruments, std::uint8_t group, std::uint32_t weight, std::uint64_t then,
                    const OsSample& os) noexcept {
        reset(instruments, group, weight);
        std::ranges::fill(counts_, CounterTotals{});
        mark_ = then;
        os_ = os;
    }

    /// Ends the current lap, which the thread spent on `activity`.
    [[gnu::always_inline]] void lap(Instruments& instruments, Activity activity) noexcept {
        totals_.ticks[activity] += end_lap(instruments, activity == Activity::work, activity != Activity::work);
    }

    /// Ends the current lap and returns its length, which it books to no activity.
    /// The lap's events are kept only if it is `counted`.
    [[gnu::always_inline]] std::uint64_t end_lap(Instruments& instruments, bool counted,
                                                 bool is_wait = false) noexcept {
        std::uint64_t now = ticks();
        if (OsSample os; weight_ != 0) {
            if (counts_.empty() && instruments.os.sample_quickly(now, os)) [[likely]] {
                advance_os(os, counted);
            } else {
                now = lap_slowly(instruments, counted, is_wait, now);
            }
        }
        totals_.overhead += instruments.costs.change;
        return elapsed(std::exchange(mark_, now), now);
    }

    /// Ends a lap of work that held many short waits, and then `last_length` ticks of the wait `last`. It takes from
    /// `waits` as much as fits the lap, and returns what it has booked. The waits' events are estimated, and left out.
    PerActivity<std::uint64_t> end_mixed_lap(Instruments& instruments, PerActivity<std::uint64_t>& waits, Activity last,
                                             std::uint64_t last_length) noexcept;

    /// Ends a lap that `inner` measured for a nested region. It takes over that meter's counts, which leave out
    /// all waits. The inner team's barriers are part of this region's work, and its other waits are this region's too.
    void lap_over(Instruments& instruments, const Meter& inner) noexcept;

    /// Gives the PMU back to this meter's group, after an inner one has taken it.
    void reclaim_pmu(Instruments& instruments) const noexcept;

    /// Adds what was measured to `row`. `calls` is 0 for the tasks that follow a call that is there already.
    void commit(ThreadRow& row, std::uint64_t calls) noexcept {
        totals_.calls = calls;
        totals_.overhead += reading_ticks_;
        if (calls == 0) totals_.lost_calls = totals_.skipped_calls = 0;
        if (weight_ != 0) {
            const std::int16_t cpu_before = row.cpu.load(std::memory_order_relaxed);
            totals_.migrations = cpu_before >= 0 && cpu_before != os_.cpu ? 1 : 0;
            row.cpu.store(static_cast<std::int16_t>(os_.cpu), std::memory_order_relaxed);
        }
        row.add(totals_, counts_);
    }

    [[nodiscard]] ThreadTotals& totals() noexcept { return totals_; }
    [[nodiscard]] const ThreadTotals& totals() const noexcept { return totals_; }
    [[nodiscard]] std::span<const CounterTotals> counts() const noexcept { return counts_; }
    /// The time of the last lap, or of the start.
    [[nodiscard]] std::uint64_t mark() const noexcept { return mark_; }
    [[nodiscard]] std::uint64_t reading_ticks() const noexcept { return reading_ticks_; }
    [[nodiscard]] std::uint8_t group() const noexcept { return group_; }
    [[nodiscard]] std::uint32_t weight() const noexcept { return weight_; }

private:
    void reset(const Instruments& instruments, std::uint8_t group, std::uint32_t weight) noexcept {
        totals_.clear();
        reading_ticks_ = 0;
        group_ = group;
        weight_ = weight;
        counts_ = {counts_.data(), instruments.counter_counts[group]};
        totals_.skipped_calls = weight == 0 ? 1 : 0;
        totals_.overhead = instruments.costs.change;
    }

    void start_slowly(Instruments& instruments) noexcept;
    /// Returns the time at which the lap ends.
    std::uint64_t lap_slowly(Instruments& instruments, bool counted, bool is_wait, std::uint64_t now) noexcept;
    OsSample sample_os(Instruments& instruments, std::uint64_t now) noexcept;
    void read_counters(Instruments& instruments, std::span<CounterReading> readings, std::uint64_t cpu_ns) noexcept;

    void advance_os(const OsSample& os, bool counted) noexcept {
        if (counted && (os.epoch == 0 || os.epoch != os_.epoch)) [[unlikely]] {
            totals_.lost_calls = weight_;
        } else if (counted) {
            totals_.cpu_ns += weight_ * elapsed(os_.cpu_ns, os.cpu_ns);
            totals_.page_faults += weight_ * elapsed(os_.page_faults, os.page_faults);
            totals_.context_switches += weight_ * elapsed(os_.context_switches, os.context_switches);
        }
        os_ = os;
    }

    ThreadTotals totals_;
    OsSample os_;
    std::uint64_t mark_ = 0;
    std::uint64_t reading_ticks_ = 0;
    std::uint32_t weight_ = 0;
    std::uint8_t group_ = 0;
    std::span<CounterTotals> counts_;
    CounterReading* marks_ = nullptr;
    // What each counter of `wait_group_` has counted in recent short waits, and how long those were.
    double* wait_counts_ = nullptr;
    double wait_ticks_ = 0;
    std::uint8_t wait_group_ = 0;
};

}  // namespace likwid_auto::core
