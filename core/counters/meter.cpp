#include "core/counters/meter.h"

#include "core/base/memory.h"
#include "core/counters/time_governor.h"

namespace likwid_auto::core {

bool Meter::reserve(const Instruments& instruments) noexcept {
    if (instruments.scratch.empty()) return true;
    auto* counts = create<CounterTotals>(instruments.scratch.size());
    counts_ = {counts, std::size_t{0}};
    marks_ = create<CounterReading>(instruments.scratch.size());
    wait_counts_ = create<double>(instruments.scratch.size());
    return counts != nullptr && marks_ != nullptr && wait_counts_ != nullptr;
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

std::uint64_t Meter::lap_slowly(Instruments& instruments, bool counted, bool is_wait, std::uint64_t now) noexcept {
    const OsSample os = sample_os(instruments, now);
    const std::span readings = instruments.scratch.first(counts_.size());
    read_counters(instruments, readings, os.cpu_ns);
    const std::uint64_t end = counted ? now : ticks();  // The time that reading took goes to the wait beside it.
    const bool has_cpu_time = os.epoch != 0 && os.epoch == os_.epoch;
    const std::uint64_t interval_ns = has_cpu_time ? elapsed(os_.cpu_ns, os.cpu_ns) : 0;
    const bool is_short_wait = is_wait && elapsed(mark_, now) < SiteTiming::long_us * instruments.microsecond;
    const double kept = !is_short_wait || std::exchange(wait_group_, group_) == group_ ? 15.0 / 16 : 0;
    for (std::size_t i = 0; i < readings.size(); ++i) {
        if (counted) {
            CounterTotals interval = count_between(marks_[i], readings[i], interval_ns);
            interval.value *= weight_;
            counts_[i].add(interval);
        } else if (is_short_wait) {
            wait_counts_[i] = kept * wait_counts_[i] + count_between(marks_[i], readings[i], interval_ns).value;
        }
        marks_[i] = readings[i];
    }
    if (is_short_wait) wait_ticks_ = kept * wait_ticks_ + static_cast<double>(elapsed(mark_, end));
    advance_os(os, counted);
    return end;
}

PerActivity<std::uint64_t> Meter::end_mixed_lap(Instruments& instruments, PerActivity<std::uint64_t>& waits,
                                                Activity last, std::uint64_t last_length) noexcept {
    const ThreadTotals before = totals_;
    std::array<double, max_thread_counters> counts_before;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    std::ranges::transform(counts_, counts_before.begin(), &CounterTotals::value);
    const std::uint64_t length = end_lap(instruments, true);

    PerActivity<std::uint64_t> booked{};
    std::uint64_t work = length - (booked[last] = last_length = std::min(last_length, length));
    for (const ActivityInfo& activity : wait_activities) {
        const std::uint64_t taken = std::min(work, waits[activity.id]);
        waits[activity.id] -= taken;
        booked[activity.id] += taken;
        work -= taken;
    }
    booked[Activity::work] = work;
    totals_.ticks.add(booked);
    if (weight_ == 0 || work == length) return booked;

    // A short wait spins, at the rates that such waits have had. A long one may sleep, and would drown the work's
    // events in any case, so there the work gets the rates that it has had itself.
    const bool has_long_wait = last_length >= SiteTiming::long_us * instruments.microsecond;
    const auto waited = static_cast<double>(length - work);
    const double beside_earlier_work =
        static_cast<double>(work) / static_cast<double>(std::max<std::uint64_t>(before.ticks[Activity::work], 1));
    for (std::size_t i = 0; i < counts_.size(); ++i) {
        const double all = counts_[i].value - counts_before[i];
        const double rate = wait_group_ == group_ && wait_ticks_ > 0 ? weight_ * wait_counts_[i] / wait_ticks_ : 0;
        const double of_work = has_long_wait && rate > 0 && before.ticks[Activity::work] >= work
                                   ? counts_before[i] * beside_earlier_work
                                   : all - rate * waited;
        counts_[i].value = counts_before[i] + std::clamp(of_work, 0.0, all);
    }
    const std::uint64_t cpu_ns = totals_.cpu_ns - before.cpu_ns;
    const double cpu_share = static_cast<double>(work) / static_cast<double>(length);
    totals_.cpu_ns =
        before.cpu_ns + (has_long_wait ? std::min(cpu_ns, weight_ * work * 1000 / instruments.microsecond)
                                       : static_cast<std::uint64_t>(static_cast<double>(cpu_ns) * cpu_share));
    if (has_long_wait) totals_.context_switches = before.context_switches;
    totals_.unread += length - work - last_length + (last_length != 0 ? std::min(work, last_length) : 0);
    return booked;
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
    totals_.unread += inner.totals_.unread;
    for (std::size_t i = 0; i < counts_.size(); ++i) counts_[i].add(inner.counts_[i]);
}

}  // namespace likwid_auto::core
