#include "gpu/energy_curve.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace likwid_auto::gpu {

void EnergyCurve::add(std::uint64_t ns, std::uint64_t millijoules) {
    constexpr std::size_t most_steps = std::size_t{1} << 20;  // Enough for more than a day.
    const Step before = std::exchange(last_reading_, {ns, millijoules});
    if (before.ns == 0 || millijoules == before.millijoules) return;
    if (millijoules < before.millijoules) {  // The counter was reset.
        steps_.clear();
        start_ns_ = ns;
        return;
    }
    // The step fell somewhere between the two readings.
    steps_.push_back({before.ns + (ns - before.ns + 1) / 2, millijoules});
    if (steps_.size() > most_steps) {
        steps_.pop_front();
        start_ns_ = steps_.front().ns;
    }
}

double EnergyCurve::watts(const Step& from, const Step& to) {
    return static_cast<double>(to.millijoules - from.millijoules) * 1e6 / static_cast<double>(to.ns - from.ns);
}

double EnergyCurve::last_watts() const { return steps_.size() < 2 ? NAN : watts(steps_.end()[-2], steps_.back()); }

EnergyCurve::Energy EnergyCurve::between(std::uint64_t from_ns, std::uint64_t to_ns) const {
    if (from_ns < start_ns_) return {NAN, from_ns, to_ns};
    auto step = std::ranges::upper_bound(steps_.begin() + 1, steps_.end() - 1, from_ns, {}, &Step::ns);
    Energy energy{0, std::min(step[-1].ns, from_ns), 0};
    for (; from_ns < to_ns && step != steps_.end(); ++step) {
        const std::uint64_t until_ns = std::min(to_ns, step->ns);
        energy.joules += watts(step[-1], *step) * static_cast<double>(until_ns - from_ns) * 1e-9;
        energy.last_step_ns = step->ns;
        from_ns = until_ns;
    }
    return energy;
}

}  // namespace likwid_auto::gpu
