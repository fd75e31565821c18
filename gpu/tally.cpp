#include "gpu/tally.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "core/base/clock.h"

namespace likwid_auto::gpu {
namespace {

using core::GpuEvent;

double length_ns(const Interval& interval) {
    return interval.share * static_cast<double>(interval.end_ns - interval.start_ns);
}

}  // namespace

void Tally::add(const Work& work, const EnergyCurve* curve) {
    has_work_ = true;
    counts_[work.kind] += static_cast<double>(work.count);
    if (work.kind != GpuEvent::kernel_launches)
        counts_.values[static_cast<std::size_t>(work.kind) + 1] += static_cast<double>(work.bytes);
    if (!work.is_timed()) {
        has_untimed_work_ = true;
        return;
    }
    const std::size_t before = pending_.size();
    busy_.add(work.start_ns, work.end_ns, pending_);
    for (const Interval& interval : std::span(pending_).subspan(before)) pending_ns_ += length_ns(interval);
    if (curve == nullptr) add_energy(curve);
}

void Tally::add_energy(const EnergyCurve* curve) {
    pending_ns_ = 0;
    std::erase_if(pending_, [&](const Interval& interval) {
        if (curve == nullptr) return true;
        if (interval.end_ns > curve->end_ns()) {
            pending_ns_ += length_ns(interval);
            return false;
        }
        const EnergyCurve::Energy energy = curve->between(interval.start_ns, interval.end_ns);
        joules_ += interval.share * energy.joules;
        stepped_ns_ += core::elapsed(std::max(energy.first_step_ns, last_step_ns_), energy.last_step_ns);
        last_step_ns_ = std::max(last_step_ns_, energy.last_step_ns);
        return true;
    });
}

void Tally::report(const EnergyCurve* curve, core::GpuTotals& totals) const {
    totals.values = counts_.values;
    totals[GpuEvent::busy_seconds] = has_untimed_work_ ? NAN : busy_.seconds();
    totals.busy_coverage = busy_.coverage();

    double& joules = totals[GpuEvent::energy_joules];
    joules = curve == nullptr || has_untimed_work_ ? NAN : joules_;
    if (curve != nullptr && awaits_energy()) joules += pending_ns_ * 1e-9 * curve->last_watts();
    // The coverage is the fraction of the overlapping counter steps that this region's work filled. It stays below 1,
    // because the times of the steps are themselves estimates.
    constexpr double least_coverage = 1e-6;
    constexpr double most_coverage = 0.99;
    const double measured_ns = busy_.seconds() * 1e9 - pending_ns_;
    const double coverage = measured_ns / std::max(static_cast<double>(stepped_ns_) + pending_ns_, 1.0);
    totals.energy_coverage = has_work_ ? std::clamp(coverage, least_coverage, most_coverage) : 1;
}

}  // namespace likwid_auto::gpu
