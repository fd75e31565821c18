#include "core/record/event_value.h"

namespace likwid_auto::core {
namespace {

/// What remains of 1 without `part` of `whole`.
double share_without(std::uint64_t part, std::uint64_t whole) noexcept {
    if (part == 0) return 1;
    return part >= whole ? 0 : static_cast<double>(whole - part) / static_cast<double>(whole);
}

}  // namespace

EventValue os_value(const ThreadTotals& totals, std::uint64_t count) noexcept {
    const double counted = share_without(totals.lost_calls, totals.calls);
    if (counted == 0) return {};
    return {static_cast<double>(count) / counted, counted * share_without(totals.skipped_calls, totals.calls)};
}

EventValue counter_value(const CounterTotals& counter, std::uint64_t calls, std::uint64_t skipped_calls) noexcept {
    const double seen = share_without(counter.blind_ns, counter.total_ns);
    if (seen == 0) return {};
    return {counter.value / seen,
            share_without(counter.missed_ns, counter.total_ns) * share_without(skipped_calls, calls)};
}

void event_values(const PlannedGroup& group, const ThreadTotals& totals, std::span<const CounterTotals> counters,
                  std::span<EventValue> values) noexcept {
    std::size_t counter = 0;
    for (std::size_t i = 0; i < group.event_count && i < values.size(); ++i) {
        switch (group.events[i].source) {
            case Source::zero: values[i] = {0}; break;
            case Source::task_clock: values[i] = os_value(totals, totals.cpu_ns); break;
            case Source::page_faults: values[i] = os_value(totals, totals.page_faults); break;
            case Source::context_switches: values[i] = os_value(totals, totals.context_switches); break;
            case Source::thread_counter:
                values[i] = counter < counters.size()
                                ? counter_value(counters[counter++], totals.calls, totals.skipped_calls)
                                : EventValue{};
                break;
            case Source::socket_counter:
            case Source::unavailable: values[i] = {}; break;
        }
    }
}

}  // namespace likwid_auto::core
