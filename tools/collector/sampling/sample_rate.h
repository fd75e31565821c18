// How often threads are sampled, where the user has not said.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

namespace likwid_auto::collector {

/// It starts at about 330 samples a second, so that a short run has enough, and falls to 41 after 4 s and to 10 after a
/// minute. From 2 s on, a thread's shares are then about as sure as if it had 550 samples of equal weight. Wide teams
/// are sampled more slowly, so that the collector keeps up.
class SampleRate {
public:
    static constexpr std::uint64_t first_period_ns = 3'037'000;  // Not round, so as not to keep step with the program.
    static constexpr double most_per_second = 2500;              // Of all threads together.

    /// So many samples, with so many frames in all, have been taken since the last call. Deep stacks count for more.
    void update(double age_s, std::size_t samples, std::size_t frames) {
        constexpr std::size_t usual_depth = 16;
        constexpr double window_s = 0.04;
        constexpr std::array halving_ages_s{2.0, 3.0, 4.0, 32.0, 64.0};
        constexpr std::uint64_t most_for_width = 256;
        const std::uint64_t before = factor();
        for_age_ = std::uint64_t{1} << (std::ranges::upper_bound(halving_ages_s, age_s) - halving_ages_s.begin());
        window_samples_ += static_cast<double>(std::max(samples, frames / usual_depth) * before);
        if (age_s - window_start_s_ < window_s) return;
        const double at_first_rate = window_samples_ / (age_s - window_start_s_);
        while (for_width_ < most_for_width && at_first_rate > most_per_second * static_cast<double>(for_width_))
            for_width_ *= 2;
        window_start_s_ = age_s;
        window_samples_ = 0;
    }

    /// The main thread has the serial code to itself, so a wide team does not slow its samples.
    [[nodiscard]] std::uint64_t main_period_ns() const { return first_period_ns * for_age_; }

    /// A thread's first sample comes after a whole period, so that must be short beside the life that it will have.
    [[nodiscard]] std::uint64_t period_ns(std::uint64_t life_ns = UINT64_MAX) const {
        constexpr std::uint64_t periods_in_life = 8;
        const std::uint64_t for_life = std::bit_floor(life_ns / periods_in_life / first_period_ns);
        return first_period_ns * std::max(std::min(for_age_, for_life), for_width_);
    }

private:
    [[nodiscard]] std::uint64_t factor() const { return std::max(for_age_, for_width_); }

    std::uint64_t for_age_ = 1;
    std::uint64_t for_width_ = 1;
    double window_start_s_ = 0;
    double window_samples_ = 0;  // As many as the first rate would have given.
};

}  // namespace likwid_auto::collector
