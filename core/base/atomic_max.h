// A maximum that several threads keep without a lock.
#pragma once

#include <atomic>
#include <cstdint>

namespace likwid_auto::core {

/// Raises `maximum` to `value`, unless it is within `slack` of that, and returns what it held before. `expected` is a
/// guess at that, which must not be too high. A right guess saves reading a cache line that is then written.
inline std::uint64_t fetch_max(std::atomic<std::uint64_t>& maximum, std::uint64_t value, std::uint64_t expected,
                               std::uint64_t slack = 0) noexcept {
    while (expected + slack < value && !maximum.compare_exchange_weak(expected, value, std::memory_order_relaxed)) {
    }
    return expected;
}

}  // namespace likwid_auto::core
