// Socket-wide events, such as memory traffic and energy, over a region's wall time.
#pragma once

#include <span>

#include "core/counters/counter_reading.h"
#include "core/counters/descriptor.h"
#include "core/counters/governor.h"
#include "core/record/record_writer.h"

namespace likwid_auto::core {

/// The process's descriptors. Any thread may read them.
class SocketCounters {
public:
    /// Returns the errno value of a counter that did not open, or 0.
    int open(const Plan& plan) noexcept;
    void close() noexcept;
    /// After the program has turned off the perf events that one of its threads opened.
    void restore() const noexcept;

    /// A row holds the group's counters in the plan's order.
    [[nodiscard]] std::size_t count(std::size_t group) const noexcept { return groups_[group].size(); }
    [[nodiscard]] bool read(std::size_t group, std::size_t counter, PerfReading& reading) const noexcept {
        return groups_[group][counter].read(reading);
    }

private:
    std::array<std::span<EventDescriptor>, max_groups> groups_{};
};

/// Measures one context with one group into a row of its own. One thread uses it at a time.
class SocketMeter {
public:
    /// Null if there is no room.
    [[nodiscard]] static SocketMeter* make(const SocketCounters& counters, RecordWriter& record, std::uint32_t context,
                                           std::uint8_t group) noexcept;

    /// The counts will stand for `weight` calls: see Governor.
    void start(std::uint32_t weight = 1) noexcept;
    /// Ends the lap since the last reading, and keeps its counts if it is `counted`.
    void lap(bool counted) noexcept;
    /// Returns the ticks that reading took, here and in start().
    std::uint64_t stop() noexcept;
    void clear() noexcept { row_->clear(counts_.size()); }
    /// The counts of the last call.
    [[nodiscard]] std::span<const CounterTotals> counts() const noexcept { return counts_; }
    [[nodiscard]] std::uint32_t weight() const noexcept { return weight_; }

    Governor governor;

private:
    struct Mark {
        PerfReading reading;
        bool valid = false;
    };

    const SocketCounters* counters_ = nullptr;
    LaunchRow* row_ = nullptr;
    std::uint8_t group_ = 0;
    std::uint32_t weight_ = 0;
    std::uint64_t reading_ticks_ = 0;
    std::span<Mark> marks_;
    std::span<CounterTotals> counts_;
};

}  // namespace likwid_auto::core
