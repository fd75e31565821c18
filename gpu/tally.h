// One region's work on one device.
#pragma once

#include "core/record/gpu_entries.h"
#include "gpu/busy_time.h"
#include "gpu/energy_curve.h"

namespace likwid_auto::gpu {

/// A kernel, copy or memset, as an activity record describes it.
struct Work {
    std::uint32_t correlation = 0;
    std::uint32_t device = 0;
    core::GpuEvent kind = core::GpuEvent::kernel_launches;  // The event that this work increments.
    std::uint64_t count = 1;
    std::uint64_t bytes = 0;
    std::uint64_t start_ns = 0;  // Start and end are both 0 if CUPTI could not time the work.
    std::uint64_t end_ns = 0;

    [[nodiscard]] bool is_timed() const { return start_ns != 0 && end_ns >= start_ns; }
};

class Tally {
public:
    /// `curve` is null for a device without an energy counter.
    void add(const Work& work, const EnergyCurve* curve);
    /// Adds the energy of the pending intervals that `curve` now covers.
    void add_energy(const EnergyCurve* curve);
    [[nodiscard]] bool awaits_energy() const { return !pending_.empty(); }

    /// Fills in the events of `totals`. Intervals that `curve` does not cover yet are estimated at the latest power.
    void report(const EnergyCurve* curve, core::GpuTotals& totals) const;
    [[nodiscard]] bool has_work() const { return has_work_; }

private:
    core::GpuTotals counts_;
    BusyTime busy_;
    bool has_work_ = false;
    bool has_untimed_work_ = false;

    std::vector<Interval> pending_;
    double pending_ns_ = 0;
    double joules_ = 0;
    // The total length of the energy counter's steps that overlap the work, and the end of the last such step.
    std::uint64_t stepped_ns_ = 0;
    std::uint64_t last_step_ns_ = 0;
};

}  // namespace likwid_auto::gpu
