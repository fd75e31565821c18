// Matchers for a time that the profiler measured, against a bound that the program measured or slept for.
#pragma once

#include <gmock/gmock.h>

namespace likwid_auto::test {

/// The profiler and the program read different clocks, whose rates may differ by this share. It allows for no delays:
/// the bound itself must hold under any load.
inline constexpr double clock_rate_error = 0.002;

inline auto lasts_at_least(double seconds) { return testing::Ge(seconds * (1 - clock_rate_error)); }
inline auto lasts_at_most(double seconds) { return testing::Le(seconds * (1 + clock_rate_error)); }

}  // namespace likwid_auto::test
