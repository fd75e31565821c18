// What the benchmarks' drivers share.
#pragma once

#include <algorithm>

#include "tests/support/profiled.h"

namespace likwid_auto::bench {

inline const test::Environment bound{{"OMP_PROC_BIND", "close"}, {"OMP_PLACES", "threads"}};

inline test::Environment with(test::Environment base, const test::Environment& more) {
    for (const auto& [name, value] : more) base[name] = value;
    return base;
}

inline double median(std::vector<double> values) {
    std::ranges::sort(values);
    return values[values.size() / 2];
}

}  // namespace likwid_auto::bench
