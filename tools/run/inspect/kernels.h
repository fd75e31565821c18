// Small loops whose instructions, flops and bytes are known, for --check --measure.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace likwid_auto::run {

struct Expectation {
    /// The name of an event, a counter or a metric. A metric is evaluated as if the kernel took one second.
    std::string name;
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
