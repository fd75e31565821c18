// A word that the collector changes every few milliseconds, for as long as the application asks for that. Reading it
// costs far less than reading a clock, and shows that a wait which was not timed may have been a long one.
#pragma once

#include <atomic>
#include <cstdint>

namespace likwid_auto::core {

struct alignas(64) Pulse {
    static constexpr std::uint64_t period_us = 4000;

    std::atomic<std::uint64_t> beat{
        0};  // When it last changed, in ticks. 0: it has stopped, so every wait must be timed.
    std::atomic<std::uint32_t> is_wanted{0};  // The application sets it, and the collector clears it now and then.
};

}  // namespace likwid_auto::core
