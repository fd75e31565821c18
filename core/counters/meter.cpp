#include "core/counters/meter.h"

#include "core/base/memory.h"

namespace likwid_auto::core {

bool Meter::reserve(const Instruments& instruments) noexcept {
    if (instruments.scratch.empty()) return true;
    auto* counts = create<CounterTotals>(instruments.scratch.size());
    counts_ = {counts, std::size_t{0}};
    marks_ = create<CounterReading>(instruments.scratch.size());
    return counts != nullptr && marks_ != nullptr;
}

OsSample Meter::sample_os(Instruments& instruments, std::uint64_t now) noexcept {
    OsSample os;
    if (instruments.os.sample_quickly(now, os)) return os;
    os = instruments.os.sample_from_kernel();
    instruments.kernel_sample_cost = std::min(instruments.kernel_sample_cost, elapsed(now, ticks()));
    reading_ticks_ += instruments.kernel_sample_cost;
    return os;
}

void Meter::read_counters(Instruments& instruments, std::span<CounterReading> readings, std::uint64_t cpu_ns) noexcept {
    if (readings.empty()) return;
    const std::uint64_t before = ticks();
    instruments.counters.read(group_, readings, cpu_ns);
    std::uint64_t& least = instruments.counter_reading_cost[group_];
    // It is 0 before the first reading. Subtracting 1 makes that the largest value, so any real cost replaces it.
    least = std::min(least - 1, elapsed(before, ticks())) + 1;
    reading_ticks_ += least;
}

void Meter::reclaim_pmu(Instruments& instruments) const noexcept {
    if (weight_ == 0 || (instruments.competing_groups >> group_ & 1) == 0 || instruments.counters.has_pmu(group_))
        return;
    instruments.counters.select(group_, instruments.os.sample_from_kernel().cpu_ns);
}

void Meter::start_slowly(Instruments& instruments) noexcept {
    std::ranges::fill(counts_, CounterTotals{});
    if (weight_ == 0) return;
    reclaim_pmu(instruments);
    os_ = sample_os(instruments, ticks());
    read_counters(instruments, {marks_, counts_.size()}, os_.cpu_ns);
    mark_ = ticks();
}

std::uint64_t Meter::lap_slowly(Instruments& instruments, bool counted, std::uint64_t now) noexcept {
    const OsSample os = sample_os(instruments, now);
    const std::span readings = instruments.scratch.first(counts_.size());
    read_counters(instruments, readings, os.cpu_ns);
    const bool has_cpu_time = os.epoch != 0 && os.epoch == os_.epoch;
    const std::uint64_t interval_ns = has_cpu_time ? elapsed(os_.cpu_ns, os.cpu_ns) : 0;
    for (std::size_t i = 0; i < readings.size(); ++i) {
        if (counted) {
            CounterTotals interval = count_between(marks_[i], readings[i], interval_ns);
            interval.value *= weight_;
            counts_[i].add(interval);
        }
        marks_[i] = readings[i];
    }
    advance_os(os, counted);
    return counted ? now : ticks();  // The time that reading took goes to the wait beside it, and so never to work.
}

void Meter::lap_over(Instruments& instruments, const Meter& inner) noexcept {
    if (inner.group_ != group_ || inner.weight_ != 1 || weight_ != 1) {
        lap(instruments, Activity::work);
        return;
    }
    std::uint64_t rest = end_lap(instruments, false);
    for (const ActivityInfo& activity : activities) {
        const std::uint64_t wait =
            activity.category < Category::lock ? 0 : std::min(rest, inner.totals_.ticks[activity.id]);
        totals_.ticks[activity.id] += wait;
        rest -= wait;
    }
    totals_.ticks[Activity::work] += rest;
    totals_.cpu_ns += inner.totals_.cpu_ns;
    totals_.page_faults += inner.totals_.page_faults;
    totals_.context_switches += inner.totals_.context_switches;
    totals_.lost_calls |= inner.totals_.lost_calls;
    for (std::size_t i = 0; i < counts_.size(); ++i) counts_[i].add(inner.counts_[i]);
}

}  // namespace likwid_auto::core
