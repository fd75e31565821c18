// Samples a thread for only a part of the time, if it sleeps and wakes very often. Each time that it does, the kernel
// stops and starts the sampling timer, which takes several microseconds in a virtual machine.
#pragma once

#include <algorithm>
#include <cstdint>

namespace likwid_auto::collector {

class DutyCycle {
public:
    static constexpr std::uint64_t window_ns = 10'000'000;

    explicit DutyCycle(std::uint64_t now_ns = 0) : since_ns_(now_ns) {}

    void count_switch() { ++switches_; }

    void update(std::uint64_t now_ns) {
        constexpr std::uint64_t cheap_switch_gap_ns = 250'000;
        constexpr std::uint64_t largest_factor = 8;
        if (now_ns < std::max(since_ns_ + (is_on_ ? window_ns : 0), off_until_ns_)) return;
        const std::uint64_t on_ns = now_ns - since_ns_;
        // The samples of the window that ends also stand for the pause after it.
        off_until_ns_ = is_on_ ? now_ns + (factor_ - 1) * on_ns : now_ns;
        if (is_on_) factor_ = std::clamp<std::uint64_t>(switches_ * cheap_switch_gap_ns / on_ns, 1, largest_factor);
        is_on_ = off_until_ns_ == now_ns;
        since_ns_ = now_ns;
        switches_ = 0;
    }

    [[nodiscard]] bool is_on() const { return is_on_; }
    /// How many periods a sample stands for.
    [[nodiscard]] std::uint64_t factor() const { return factor_; }
    /// When update() is next needed; never while the thread is sampled throughout.
    [[nodiscard]] std::uint64_t due_ns() const {
        return !is_on_ ? off_until_ns_ : factor_ > 1 ? since_ns_ + window_ns : UINT64_MAX;
    }

private:
    std::uint64_t since_ns_;
    std::uint64_t off_until_ns_ = 0;
    std::uint64_t switches_ = 0;
    std::uint64_t factor_ = 1;
    bool is_on_ = true;
};

}  // namespace likwid_auto::collector
