// Small loops whose instructions, flops and bytes are known, for --check --measure.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace likwid_auto::run {

struct Expectation {
    std::string name;  // Of a metric, evaluated as if the kernel took one second, or of an event or its counter.
    double value = 0;
    double tolerance = 0;  // Relative.
};

struct Kernel {
    std::string name;
    std::vector<Expectation> expectations;
    /// Sets up what the loop needs, and returns the loop.
    std::function<std::function<void()>()> prepare;
};

[[nodiscard]] std::vector<Kernel> known_kernels();

}  // namespace likwid_auto::run
