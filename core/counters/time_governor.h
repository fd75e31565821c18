// Bounds the cost of timing waits, tasks and MPI calls. docs/overhead.md describes the scheme. All times are in ticks.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

#include "core/base/clock.h"
#include "core/base/table.h"
#include "core/record/pulse.h"

namespace likwid_auto::core {

/// Decides whether a thread changes its activity so often that its laps must be thinned: see core/regions/thinning.h.
/// There is one for each thread and region, and one for each thread's MPI calls.
class TimeGovernor {
public:
    [[nodiscard]] bool thins() const noexcept { return changes_per_lap_ != 0; }
    /// After so many changes, a thinned lap ends and the counters are read.
    [[nodiscard]] std::uint32_t changes_per_lap() const noexcept { return changes_per_lap_; }
    /// About one interval in so many is timed.
    [[nodiscard]] std::uint32_t one_in() const noexcept { return one_in_; }

    /// Takes note of changes of activity. If it returns true, call decide().
    [[nodiscard]] bool count(std::uint32_t changes) noexcept { return (changes_ += changes) >= window; }

    /// `own_time` and `calls` are the thread's totals in the region so far. `change_cost` is that of a change that is
    /// measured in full, and `reading_cost` is what reading the counters adds to it.
    void decide(std::uint64_t own_time, std::uint64_t calls, std::uint64_t change_cost,
                std::uint64_t reading_cost) noexcept {
        const std::uint64_t interval = elapsed(std::exchange(own_time_, own_time), own_time) / changes_ + 1;
        // A lap ends with its call, and beginning and ending one costs about as much as eight changes.
        const bool is_worth_a_lap = changes_ >= 16 * elapsed(std::exchange(calls_, calls), calls);
        changes_ = 0;
        // Thinning begins where measuring costs 1%. It aims at 0.2% for the laps, and at 0.5% for the timed intervals,
        // each of which costs about three changes.
        const std::uint64_t full_cost = change_cost + reading_cost;
        const bool thins = is_worth_a_lap && full_cost * 100 > interval;
        changes_per_lap_ = thins ? clamped(full_cost * 4000 / interval, 16, window) : 0;
        one_in_ = clamped(change_cost * 600 / interval + 1, 1, 64);
    }

private:
    static constexpr std::uint32_t window = 2048;

    static std::uint16_t clamped(std::uint64_t value, std::uint64_t least, std::uint64_t most) noexcept {
        return static_cast<std::uint16_t>(std::clamp(value, least, most));
    }

    std::uint64_t own_time_ = 0;
    std::uint64_t calls_ = 0;
    std::uint32_t changes_ = 0;
    std::uint16_t changes_per_lap_ = 0;
    std::uint16_t one_in_ = 1;
};

/// The lengths of one site's waits, tasks or calls on one thread. A random share of them is timed, and each of the
/// others is taken to be as long as the recent mean.
class SiteTiming {
public:
    /// Longer ones stay out of the mean: each is booked for itself.
    static constexpr std::uint64_t long_us = 50;

    [[nodiscard]] bool is_due() const noexcept { return untimed_left_ == 0; }

    [[nodiscard]] std::uint64_t mean() const noexcept { return sum_ / memory; }

    /// One goes untimed. It must not be due.
    void skip() noexcept { --untimed_left_; }
    /// How many have since the last call of this function, which must also come before each observe().
    [[nodiscard]] std::uint32_t take_skipped() noexcept {
        return std::exchange(taken_at_, untimed_left_) - untimed_left_;
    }
    /// For what is never timed.
    void skip_all() noexcept { taken_at_ = untimed_left_ = UINT32_MAX; }

    /// While it is closed, it is due. Afterwards its draw goes on where it was.
    void close() noexcept {
        left_when_closed_ = std::exchange(untimed_left_, 0);
        taken_at_ = 0;
        is_open_ = false;
    }
    void open() noexcept {
        taken_at_ = untimed_left_ = std::exchange(left_when_closed_, 0);
        is_open_ = true;
    }
    [[nodiscard]] bool is_open() const noexcept { return is_open_; }

    /// Takes note of one that ended at `now`, and draws the next to be timed.
    void observe(std::uint64_t length, std::uint64_t now, std::uint32_t one_in, std::uint64_t microsecond) noexcept {
        constexpr std::uint64_t rare_us = 1000;
        // Where there is one long one, there are likely to be more, and a draw would miss most of those that are too
        // short for the pulse. So all are timed for as long as those have an eighth of the site's time.
        constexpr std::uint64_t watch_factor = 8;
        const bool is_rare = now - std::exchange(last_timed_, now) > rare_us * microsecond;
        taken_at_ = untimed_left_ = 0;
        if (length >= long_us * microsecond) {
            const std::uint64_t period = Pulse::period_us * microsecond;
            if (length < 2 * period) watch_left_ = std::min(watch_left_ + watch_factor * length, watch_factor * period);
            return;
        }
        // Where the short ones take next to no time, that is no reason to go on for ever.
        watch_left_ = elapsed(std::max(length, microsecond / 32), watch_left_);
        if (observed_ < memory) {
            sum_ = (sum_ * observed_ + length * memory) / (observed_ + 1U);
            ++observed_;
            return;
        }
        sum_ += length - sum_ / memory;
        if (!is_rare && watch_left_ == 0)
            taken_at_ = untimed_left_ = static_cast<std::uint32_t>((mix(now, 0) & UINT32_MAX) * (2 * one_in - 1) >> 32);
    }

private:
    static constexpr std::uint32_t memory = 16;  // The mean is of about so many.

    std::uint32_t untimed_left_ = 0;
    std::uint32_t taken_at_ = 0;
    std::uint32_t left_when_closed_ = 0;
    std::uint16_t observed_ = 0;
    bool is_open_ = false;
    std::uint64_t sum_ = 0;  // The mean, times `memory`.
    std::uint64_t last_timed_ = 0;
    std::uint64_t watch_left_ = 0;  // All are timed until the short ones have added up to this.
};

}  // namespace likwid_auto::core
