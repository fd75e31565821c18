// A maximum that several threads keep without a lock.
#pragma once

#include <atomic>
#include <cstdint>

namespace likwid_auto::core {

/// Raises `maximum` to `value`, and returns what it held before. `expected` is a guess at that, which must not be too
/// high. A right guess saves reading a cache line that is then written.
inline std::uint64_t fetch_max(std::atomic<std::uint64_t>& maximum, std::uint64_t value,
                               std::uint64_t expected) noexcept {
    while (expected < value && !maximum.compare_exchange_weak(expected, value, std::memory_order_relaxed)) {
    }
    return expected;
}

inline std::uint64_t fetch_max(std::atomic<std::uint64_t>& maximum, std::uint64_t value) noexcept {
    return fetch_max(maximum, value, maximum.load(std::memory_order_relaxed));
}

}  // namespace likwid_auto::core
