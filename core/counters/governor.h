// Keeps the cost of reading counters in an automatic region down, by reading them on only some calls.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "core/base/table.h"

namespace likwid_auto::core {

/// One for each thread and region. The choice depends only on the call's index, so a team's threads read their counters
/// in the same calls, and the other calls are not delayed.
class Governor {
public:
    /// For how many calls this one's counts stand: 0 if it goes uncounted. One call in each run of N is drawn.
    /// `index` is read only if calls are being skipped, since its cache line may still be on its way.
    [[nodiscard]] std::uint32_t weight(const std::uint32_t& index) const noexcept {
        if (one_in_ == 1) return 1;
        const std::uint32_t position = one_in_ - 1;
        return ((index ^ mix(index & ~position, 0)) & position) == 0 ? one_in_ : 0;
    }

    /// Takes note of a counted call's length, and of the part of it that reading the counters took. Costs below
    /// `negligible` are never worth an estimate. All three are in ticks.
    void observe(std::uint64_t call, std::uint64_t reading, std::uint64_t negligible) noexcept {
        call_ += call;
        reading_ += reading;
        if (++observed_ < window_) return;
        // The first 750 calls are a warm-up and decide nothing. The first decision comes at call 1,000.
        if (window_ == window_calls) {
            const std::uint64_t own_time = std::max<std::uint64_t>(call_ - std::min(call_, reading_), 1);
            const bool costly = reading_ >= negligible * window_calls && reading_ * 50 > own_time;
            // Skipping begins when reading costs over 2%. It then aims at 0.5%, because rare reads are slower than
            // frequent ones, and timing every call has its own cost.
            const std::uint64_t needed = std::min<std::uint64_t>(reading_ * 200 / own_time + 1, sparsest);
            one_in_ = costly ? static_cast<std::uint32_t>(std::bit_ceil(needed)) : 1;
        }
        window_ = window_calls;
        observed_ = 0;
        call_ = 0;
        reading_ = 0;
    }

private:
    static constexpr std::uint16_t exact_calls = 1000;
    static constexpr std::uint16_t window_calls = 250;
    static constexpr std::uint64_t sparsest = 1024;

    std::uint32_t one_in_ = 1;
    std::uint16_t observed_ = 0;
    std::uint16_t window_ = exact_calls - window_calls;
    std::uint64_t call_ = 0;
    std::uint64_t reading_ = 0;
};

}  // namespace likwid_auto::core
