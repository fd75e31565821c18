#include "core/record/event_value.h"

#include <algorithm>

namespace likwid_auto::core {
namespace {

/// The share of `whole` that is left without `part`, from 0 to 1.
double share_without(std::uint64_t part, std::uint64_t whole) noexcept {
    if (part == 0) return 1;
    return part >= whole ? 0 : static_cast<double>(whole - part) / static_cast<double>(whole);
}

/// Of the time that work's events were read over, the share that was work.
double share_read_apart(const ThreadTotals& totals) noexcept {
    return share_without(totals.unread, totals.unread + std::max<std::uint64_t>(totals.ticks[Activity::work], 1));
}

}  // namespace

EventValue os_value(const ThreadTotals& totals, std::uint64_t count) noexcept {
    const double counted = share_without(totals.lost_calls, totals.calls);
    if (counted == 0) return {};
    return {static_cast<double>(count) / counted,
            counted * share_without(totals.skipped_calls, totals.calls) * share_read_apart(totals)};
}

EventValue counter_value(const CounterTotals& counter, std::uint64_t calls, std::uint64_t skipped_calls) noexcept {
    const double seen = share_without(counter.unscaled_ns, counter.total_ns);
    if (seen == 0) return {};
    return {counter.value / seen,
            share_without(counter.missed_ns, counter.total_ns) * share_without(skipped_calls, calls)};
}

EventValue thread_value(Source source, const ThreadTotals& totals, const CounterTotals* counter) noexcept {
    switch (source) {
        case Source::zero: return {0};
        case Source::task_clock: return os_value(totals, totals.cpu_ns);
        case Source::page_faults: return os_value(totals, totals.page_faults);
        case Source::context_switches: return os_value(totals, totals.context_switches);
        default: break;
    }
    if (counter == nullptr) return {};
    const EventValue counted = counter_value(*counter, totals.calls, totals.skipped_calls);
    return {counted.value, counted.coverage * share_read_apart(totals)};
}

EventValue event_value(const PlannedGroup& group, std::size_t event, const ThreadTotals& totals,
                       std::span<const CounterTotals> counters) noexcept {
    const auto planned = group.counters();
    const auto place =
        static_cast<std::size_t>(std::ranges::find(planned, event, &ThreadCounter::event) - planned.begin());
    const bool has_counter = place < std::min(planned.size(), counters.size());
    return thread_value(group.sources[event], totals, has_counter ? &counters[place] : nullptr);
}

EventValue socket_value(const Plan& plan, std::size_t group, std::size_t event, int socket,
                        std::span<const CounterTotals> counts, const LaunchTotals& read) noexcept {
    if (counts.empty()) return {};
    EventValue sum{0};
    auto next = counts.begin();
    for (const SocketCounter& counter : plan.sockets()) {
        if (counter.group != group) continue;
        const CounterTotals& counted = *next++;
        if (counter.event == event && (socket == all_sockets || counter.socket == socket))
            sum.add(counter_value(counted, read.calls, read.skipped_calls), counter.scale);
    }
    return sum;
}

}  // namespace likwid_auto::core
