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
    core::GpuEvent kind = core::GpuEvent::kernel_launches;  // The event that counts it.
    std::uint64_t count = 1;
    std::uint64_t bytes = 0;
    std::uint64_t start_ns = 0;  // Both are 0 if CUPTI could not time it.
    std::uint64_t end_ns = 0;

    [[nodiscard]] bool is_timed() const { return start_ns != 0 && end_ns >= start_ns; }
};

class Tally {
public:
    /// `curve` is null for a device without an energy counter.
    void add(const Work& work, const EnergyCurve* curve);
    /// Finds the energy of the work that the curve has reached.
    void follow(const EnergyCurve* curve);
    [[nodiscard]] bool awaits_energy() const { return !awaiting_.empty(); }

    /// Fills in the events. Work that the curve has not reached counts at the latest power.
    void report(const EnergyCurve* curve, core::GpuTotals& totals) const;
    [[nodiscard]] bool has_work() const { return has_work_; }

private:
    core::GpuTotals counts_;
    BusyTime busy_;
    bool has_work_ = false;
    bool has_untimed_work_ = false;

    std::vector<Stretch> awaiting_;
    double awaiting_ns_ = 0;
    double joules_ = 0;
    // The counter's steps that the work fell into: their length, and the end of the last one.
    std::uint64_t stepped_ns_ = 0;
    std::uint64_t last_step_ns_ = 0;
};

}  // namespace likwid_auto::gpu
