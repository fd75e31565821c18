// How the wall time divides by what the program's threads do side by side, so that overlapping calls count once.
//
// The time in a state is the sum of the moments at which it was left, less the sum of those at which it was entered.
// Such sums need no order, so a change of state takes no lock.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "core/base/tally.h"

namespace likwid_auto::core {

class Concurrency {
public:
    // The state is four counts of 16 bits. Each constant is 1 in one of them. Only the program's own threads count.
    static constexpr std::int64_t main_thread = 1;          // The main thread is in no wait.
    static constexpr std::int64_t other_thread = 1L << 16;  // Another thread is in no wait.
    static constexpr std::int64_t lock_waiter = 1L << 32;   // A thread waits for a mutex or an rwlock.
    static constexpr std::int64_t team = 1L << 48;          // An outermost team of two or more threads runs.

    // States fall into cells. The first that fits is taken.
    static constexpr std::size_t team_cell = 0;
    static constexpr std::size_t lock_cells = 1;  // Plus the share of the threads that wait for a lock, in lock_steps.
    static constexpr std::size_t lock_steps = 24;
    static constexpr std::size_t most_others = 31;
    static constexpr std::size_t cells_without_main = lock_cells + lock_steps + 1;  // Plus the other threads.
    static constexpr std::size_t cells_with_main = cells_without_main + most_others + 1;
    static constexpr std::size_t cell_count = cells_with_main + most_others + 1;
    using Cells = std::array<std::uint64_t, cell_count>;

    /// Only the main thread runs at `now`.
    void start(std::uint64_t now) noexcept {
        state_ = main_thread;
        sums_[cells_with_main] = -now;
    }

    /// Adds `step` to the state, and returns how many teams ran before.
    std::uint64_t change(std::int64_t step, std::uint64_t now, bool on_main_thread = false) noexcept {
        const std::uint64_t before = state_.fetch_add(static_cast<std::uint64_t>(step), std::memory_order_relaxed);
        const std::size_t left = cell_of(before);
        const std::size_t entered = cell_of(before + static_cast<std::uint64_t>(step));
        if (left != entered && on_main_thread) {
            main_sums_[left].add(now);
            main_sums_[entered].add(-now);
        } else if (left != entered) {
            sums_[left].fetch_add(now, std::memory_order_relaxed);
            sums_[entered].fetch_sub(now, std::memory_order_relaxed);
        }
        return count(before, team);
    }

    /// The ticks in each cell from `start` until `now`. False if a change was under way, or one was cut short.
    [[nodiscard]] bool read(std::uint64_t start, std::uint64_t now, Cells& cells) const noexcept {
        for (std::size_t i = 0; i < cell_count; ++i) cells[i] = sums_[i] + main_sums_[i].get();
        cells[cell_of(state_)] += now;
        const std::uint64_t total = now - start;
        std::uint64_t sum = 0;
        for (std::uint64_t& cell : cells) {
            sum += cell;
            // Threads read the clock before they change the state, so a cell can come out a little below 0.
            const bool negative = static_cast<std::int64_t>(cell) < 0;
            if (negative ? -cell > total / 8 : cell > total + total / 8) return false;
            if (negative) cell = 0;
        }
        return sum == total;
    }

private:
    [[nodiscard]] static std::uint64_t count(std::uint64_t state, std::uint64_t unit) noexcept {
        return state / unit & 0xFFFF;
    }

    [[nodiscard]] static std::size_t cell_of(std::uint64_t state) noexcept {
        if (count(state, team) != 0) return team_cell;
        const std::uint64_t others = count(state, other_thread);
        if (const std::uint64_t waiters = count(state, lock_waiter); waiters != 0) {
            const std::uint64_t all = waiters + others + count(state, main_thread);
            return lock_cells + (waiters * lock_steps + all / 2) / all;
        }
        return (count(state, main_thread) != 0 ? cells_with_main : cells_without_main) +
               (others < most_others ? others : most_others);
    }

    std::atomic<std::uint64_t> state_{0};
    std::array<std::atomic<std::uint64_t>, cell_count> sums_{};
    /// The main thread starts most teams, so it has sums of its own, which need no atomic operation.
    std::array<Tally, cell_count> main_sums_{};
};

}  // namespace likwid_auto::core
