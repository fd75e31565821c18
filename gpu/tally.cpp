#include "gpu/tally.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "core/base/clock.h"

namespace likwid_auto::gpu {
namespace {

using core::GpuEvent;

double length_ns(const Stretch& stretch) {
    return stretch.share * static_cast<double>(stretch.end_ns - stretch.start_ns);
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
    const std::size_t before = awaiting_.size();
    busy_.add(work.start_ns, work.end_ns, awaiting_);
    for (const Stretch& stretch : std::span(awaiting_).subspan(before)) awaiting_ns_ += length_ns(stretch);
    if (curve == nullptr) follow(curve);
}

void Tally::follow(const EnergyCurve* curve) {
    awaiting_ns_ = 0;
    std::erase_if(awaiting_, [&](const Stretch& stretch) {
        if (curve == nullptr) return true;
        if (stretch.end_ns > curve->end_ns()) {
            awaiting_ns_ += length_ns(stretch);
            return false;
        }
        const EnergyCurve::Use use = curve->between(stretch.start_ns, stretch.end_ns);
        joules_ += stretch.share * use.joules;
        stepped_ns_ += core::elapsed(std::max(use.first_step_ns, last_step_ns_), use.last_step_ns);
        last_step_ns_ = std::max(last_step_ns_, use.last_step_ns);
        return true;
    });
}

void Tally::report(const EnergyCurve* curve, core::GpuTotals& totals) const {
    totals.values = counts_.values;
    totals[GpuEvent::busy_seconds] = has_untimed_work_ ? NAN : busy_.seconds();
    totals.busy_coverage = busy_.coverage();

    double& joules = totals[GpuEvent::energy_joules];
    joules = curve == nullptr || has_untimed_work_ ? NAN : joules_;
    if (curve != nullptr && awaits_energy()) joules += awaiting_ns_ * 1e-9 * curve->last_watts();
    // The share of the counter's steps that was this region's. Even a whole step is an estimate, as its time is one.
    constexpr double least_coverage = 1e-6;
    constexpr double most_coverage = 0.99;
    const double measured_ns = busy_.seconds() * 1e9 - awaiting_ns_;
    const double coverage = measured_ns / std::max(static_cast<double>(stepped_ns_) + awaiting_ns_, 1.0);
    totals.energy_coverage = has_work_ ? std::clamp(coverage, least_coverage, most_coverage) : 1;
}

}  // namespace likwid_auto::gpu
