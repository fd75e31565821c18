#include "core/counters/socket_counters.h"

#include <cerrno>

namespace likwid_auto::core {

int SocketCounters::open(const Plan& plan) noexcept {
    int failure = 0;
    for (std::size_t group = 0; group < plan.group_count; ++group) {
        const auto count = static_cast<std::size_t>(std::ranges::count(plan.sockets(), group, &SocketCounter::group));
        if (count == 0) continue;
        auto* descriptor = create<EventDescriptor>(count);
        if (descriptor == nullptr) return ENOMEM;
        groups_[group] = {descriptor, count};
        for (const SocketCounter& counter : plan.sockets()) {
            if (counter.group != group) continue;
            EventDescriptor& own = *descriptor++;
            if (counter.left_to_other_rank) continue;
            if (const int error = own.open(counting_attributes(counter.encoding), {-1, counter.cpu})) failure = error;
        }
    }
    return failure;
}

void SocketCounters::close() noexcept {
    for (const auto group : groups_) {
        for (EventDescriptor& descriptor : group) descriptor.close();
    }
}

void SocketCounters::restore() const noexcept {
    for (const auto group : groups_) {
        for (const EventDescriptor& descriptor : group) descriptor.control(PERF_EVENT_IOC_ENABLE);
    }
}

SocketMeter* SocketMeter::make(const SocketCounters& counters, RecordWriter& record, std::uint32_t context,
                               std::uint8_t group) noexcept {
    const std::size_t count = counters.count(group);
    const RowKey key{.context = context, .counter_count = static_cast<std::uint16_t>(count), .group = group};
    auto* row = record.append_row<LaunchRow>(EntryType::socket_row, key);
    if (row == nullptr) return nullptr;
    auto* meter = create<SocketMeter>();
    auto* marks = create<Mark>(count);
    auto* counts = create<CounterTotals>(count);
    if (meter == nullptr || marks == nullptr || counts == nullptr) return nullptr;
    meter->counters_ = &counters;
    meter->row_ = row;
    meter->group_ = group;
    meter->marks_ = {marks, count};
    meter->counts_ = {counts, count};
    return meter;
}

void SocketMeter::start(std::uint32_t weight) noexcept {
    const std::uint64_t before = ticks();
    weight_ = weight;
    std::ranges::fill(counts_, CounterTotals{});
    for (std::size_t i = 0; i < marks_.size(); ++i) marks_[i].valid = counters_->read(group_, i, marks_[i].reading);
    reading_ticks_ = elapsed(before, ticks());
}

void SocketMeter::lap(bool counted) noexcept {
    for (std::size_t i = 0; i < marks_.size(); ++i) {
        PerfReading now;
        const bool valid = marks_[i].valid && counters_->read(group_, i, now);
        const PerfReading& mark = marks_[i].reading;
        CounterTotals interval =
            count_between(CounterReading::from(mark), valid ? CounterReading::from(now) : CounterReading{},
                          elapsed(mark.enabled_ns, now.enabled_ns));
        interval.value *= weight_;
        if (counted) counts_[i].add(interval);
        marks_[i].reading = now;
        marks_[i].valid = valid;
    }
}

std::uint64_t SocketMeter::stop() noexcept {
    const std::uint64_t before = ticks();
    lap(true);
    row_->add({.calls = weight_, .skipped_calls = weight_ - 1, .extremes = {}}, counts_);
    return reading_ticks_ + elapsed(before, ticks());
}

}  // namespace likwid_auto::core
