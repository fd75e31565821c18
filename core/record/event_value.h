// From a row's raw totals to an event's value: exact, estimated or unknown.
#pragma once

#include <cmath>
#include <span>

#include "core/record/plan.h"
#include "core/record/totals.h"

namespace likwid_auto::core {

struct EventValue {
    double value = NAN;   // NaN: unknown.
    double coverage = 1;  // Below 1: an estimate from this share.
};

/// One of the three counts that every row has.
[[nodiscard]] EventValue os_value(const ThreadTotals& totals, std::uint64_t count) noexcept;

/// A perf counter that was read in all but `skipped_calls` of `calls`.
[[nodiscard]] EventValue counter_value(const CounterTotals& counter, std::uint64_t calls,
                                       std::uint64_t skipped_calls) noexcept;

/// Fills `values` in the group's order, as far as it has room. Socket-wide events are unknown here.
void event_values(const PlannedGroup& group, const ThreadTotals& totals, std::span<const CounterTotals> counters,
                  std::span<EventValue> values) noexcept;

}  // namespace likwid_auto::core
