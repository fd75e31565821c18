// One device's energy over time, from a counter that advances in coarse steps.
#pragma once

#include <cstdint>
#include <deque>

namespace likwid_auto::gpu {

class EnergyCurve {
public:
    /// Adds a reading of the counter. Readings must come in order of time.
    void add(std::uint64_t ns, std::uint64_t millijoules);

    /// The time up to which the curve is known. It is 0 until the counter has stepped twice.
    [[nodiscard]] std::uint64_t end_ns() const { return steps_.size() < 2 ? 0 : steps_.back().ns; }
    /// The mean power between the counter's last two steps; NaN if it has not stepped twice.
    [[nodiscard]] double last_watts() const;

    struct Energy {
        double joules = 0;  // NaN if that time is no longer known.
        // The counter steps that enclose the interval: the one at or before its start, and the one at or after its end.
        std::uint64_t first_step_ns = 0;
        std::uint64_t last_step_ns = 0;
    };
    /// Power counts as constant between two steps. `to_ns` must not be after end_ns().
    [[nodiscard]] Energy between(std::uint64_t from_ns, std::uint64_t to_ns) const;

private:
    struct Step {
        std::uint64_t ns;
        std::uint64_t millijoules;
    };

    [[nodiscard]] static double watts(const Step& from, const Step& to);

    std::deque<Step> steps_;
    Step last_reading_{0, 0};
    std::uint64_t start_ns_ = 0;  // The earliest known time. The first power value is extrapolated back to it.
};

}  // namespace likwid_auto::gpu
