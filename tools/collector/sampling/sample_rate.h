// How often threads are sampled, where the user has not said.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

namespace likwid_auto::collector {

/// It starts at about 400 samples a second, so that a short run has enough. It halves each time that the run's length
/// doubles, from 2 s on, down to about 12. Wide teams are sampled more slowly, so that the collector keeps up.
class SampleRate {
public:
    static constexpr std::uint64_t first_period_ns = 2'473'000;  // Not round, so as not to keep step with the program.
    static constexpr double most_per_second = 2500;              // Of all threads together.

    /// So many samples, with so many frames in all, have been taken since the last call. Deep stacks count for more.
    void update(double age_s, std::size_t samples, std::size_t frames) {
        constexpr std::size_t usual_depth = 16;
        constexpr double window_s = 0.04;
        constexpr std::uint64_t most_for_age = 32;
        constexpr std::uint64_t most_for_width = 256;
        const std::uint64_t before = factor();
        for_age_ = std::bit_floor(std::clamp<std::uint64_t>(static_cast<std::uint64_t>(age_s), 1, most_for_age));
        window_samples_ += static_cast<double>(std::max(samples, frames / usual_depth) * before);
        if (age_s - window_start_s_ < window_s) return;
        const double at_first_rate = window_samples_ / (age_s - window_start_s_);
        while (for_width_ < most_for_width && at_first_rate > most_per_second * static_cast<double>(for_width_))
            for_width_ *= 2;
        window_start_s_ = age_s;
        window_samples_ = 0;
    }

    /// The main thread has the serial code to itself, so a wide team does not slow its samples.
    [[nodiscard]] std::uint64_t period_ns(bool of_main_thread) const {
        return first_period_ns * (of_main_thread ? for_age_ : factor());
    }

private:
    [[nodiscard]] std::uint64_t factor() const { return std::max(for_age_, for_width_); }

    std::uint64_t for_age_ = 1;
    std::uint64_t for_width_ = 1;
    double window_start_s_ = 0;
    double window_samples_ = 0;  // As many as the first rate would have given.
};

}  // namespace likwid_auto::collector
