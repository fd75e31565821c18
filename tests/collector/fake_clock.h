// A monotonic clock that stands still until a test moves it.
#pragma once

#include <cstdint>

namespace likwid_auto::test {

/// From now on CLOCK_MONOTONIC reads `ns` on every thread, and a tick of the core is one of its nanoseconds.
void set_clock(std::uint64_t ns);

}  // namespace likwid_auto::test
