// From raw totals to an event's value: exact, estimated or unknown. The collector, the listeners, the marker calls and
// the C API all follow this one rule: what a counter missed is scaled up from what it counted, and the coverage says
// how much that was. A counter that counted nothing is unknown.
#pragma once

#include <cmath>
#include <span>

#include "core/record/plan.h"
#include "core/record/totals.h"

namespace likwid_auto::core {

struct EventValue {
    double value = NAN;   // NaN: unknown.
    double coverage = 1;  // Below 1: an estimate from this share.

    /// A sum with an unknown term is unknown, and it has the least coverage of its terms.
    void add(EventValue term, double scale = 1) noexcept {
        value += term.value * scale;
        coverage = std::min(coverage, term.coverage);
    }
};

/// One of the three counts that every row has.
[[nodiscard]] EventValue os_value(const ThreadTotals& totals, std::uint64_t count) noexcept;

/// A perf counter that was read in all but `skipped_calls` of `calls`.
[[nodiscard]] EventValue counter_value(const CounterTotals& counter, std::uint64_t calls = 1,
                                       std::uint64_t skipped_calls = 0) noexcept;

/// One thread's event. A thread counter is unknown if `counter` is null, and a socket-wide event always is.
[[nodiscard]] EventValue thread_value(Source source, const ThreadTotals& totals, const CounterTotals* counter) noexcept;

/// The same for one event of a group, from a row's thread counters.
[[nodiscard]] EventValue event_value(const PlannedGroup& group, std::size_t event, const ThreadTotals& totals,
                                     std::span<const CounterTotals> counters) noexcept;

inline constexpr int all_sockets = -1;

/// A socket-wide event: the sum of its counters on one socket, or on all. `counts` has the group's socket counters in
/// the plan's order, and is empty if they were never read. `read` says on how many calls they were.
[[nodiscard]] EventValue socket_value(const Plan& plan, std::size_t group, std::size_t event, int socket,
                                      std::span<const CounterTotals> counts, const LaunchTotals& read) noexcept;

}  // namespace likwid_auto::core
