// A run's history in constant space. It takes a reading at each step, and when there are too many, it doubles the step
// and keeps every other one.
#pragma once

#include <optional>
#include <vector>

#include "core/record/record.h"

namespace likwid_auto::collector {

/// The totals since the process's start, in ticks unless their names say otherwise.
struct HistoryReading {
    std::uint64_t age_ns = 0;
    std::uint64_t ticks = 0;  // Since the anchor.
    core::Concurrency::Cells cells{};
    core::PerCategory<std::uint64_t> team{};
    std::uint64_t main_mpi = 0;
    std::uint64_t other_mpi = 0;
    std::uint64_t passes = 0;
    std::optional<std::uint64_t> cpu_ns;
    std::optional<std::uint64_t> resident_bytes;  // The most that was seen since the reading before.

    /// Adds a thread's times, up to the moment `now`.
    void add(const core::ActivityClock& clock, std::uint64_t now);
};

class HistoryLog {
public:
    /// The age at which the next reading is wanted.
    [[nodiscard]] std::uint64_t due_ns() const { return readings_.empty() ? 0 : next_step_after(readings_.back()); }
    void add(const HistoryReading& reading);
    /// With one more for the present moment, which is not kept.
    [[nodiscard]] std::vector<HistoryReading> readings(const std::optional<HistoryReading>& now) const;

private:
    [[nodiscard]] std::uint64_t next_step_after(const HistoryReading& reading) const {
        return (reading.age_ns / step_ns_ + 1) * step_ns_;
    }

    /// The kernel brings a running thread's CPU time up to date only every few milliseconds.
    std::uint64_t step_ns_ = 20'000'000;
    std::vector<HistoryReading> readings_;
    std::optional<std::uint64_t> resident_since_;  // Of the readings after the last one that was kept.
};

}  // namespace likwid_auto::collector
