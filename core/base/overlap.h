// Measures the time during which at least one of several threads' calls is under way. It takes no lock.
#pragma once

#include <algorithm>

#include "core/base/atomic_max.h"
#include "core/base/clock.h"

namespace likwid_auto::core {

/// It has a cache line of its own, since those threads all write to it.
class alignas(64) Overlap {
public:
    /// Returns whether no other call is under way.
    bool call_began(std::uint64_t now) noexcept {
        const bool alone = calls_under_way_.fetch_add(1, std::memory_order_acq_rel) == 0;
        if (alone) account_until(now, true);
        return alone;
    }

    /// Returns the busy time that no earlier call has accounted for.
    std::uint64_t call_ended(std::uint64_t now) noexcept {
        const std::uint64_t since = account_until(now, calls_under_way_.load(std::memory_order_acquire) == 1);
        calls_under_way_.fetch_sub(1, std::memory_order_acq_rel);
        return elapsed(since, now);
    }

private:
    /// Returns where the mark stood. It does not go back, though threads may come with times that are out of order.
    /// A call that is `alone` needs no atomic operation: another would have to begin and end between two instructions.
    std::uint64_t account_until(std::uint64_t now, bool alone) noexcept {
        const std::uint64_t before = accounted_until_.load(std::memory_order_relaxed);
        if (!alone) return fetch_max(accounted_until_, now, before);
        accounted_until_.store(std::max(before, now), std::memory_order_relaxed);
        return before;
    }

    std::atomic<std::uint32_t> calls_under_way_{0};
    std::atomic<std::uint64_t> accounted_until_{0};
};

}  // namespace likwid_auto::core
