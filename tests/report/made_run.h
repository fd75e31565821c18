// Profiles with chosen numbers, so that every figure in a report has one right value.
#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "profile/profile.h"
#include "profile/trace_file.h"
#include "tests/support/command.h"
#include "tools/report/report.h"

namespace likwid_auto::test {

using Json = nlohmann::json;

/// One process of "app" on host n01, which has 4 CPUs on 2 sockets. Its group CPI counts cycles and instructions.
class MadeRun {
public:
    explicit MadeRun(double wall_s = 10, std::optional<int> rank = std::nullopt);

    /// Each thread works this long, always on a CPU, and waits for the slowest in the closing barrier.
    profile::Region& parallel(const std::string& function, const std::vector<double>& work_s, int line = 42);
    profile::Region& marker(const std::string& tag, const std::vector<double>& work_s);
    profile::Region& region(core::RegionKind kind, const std::string& name, const std::vector<double>& work_s);
    /// The same region again, in the same context, measured with another group of the same events.
    profile::Region& with_second_group(const profile::Region& region);

    /// Makes it a profile of a release that knows of concurrency: the teams so far run one after another, the rest is
    /// serial, and the process has used this much CPU time.
    void see_inside(double cpu_s);

    /// Adds samples of 10 ms each, in a region or else in serial code. The stack has its outermost frame first, and
    /// is empty for a wait.
    profile::SampleRow& sample(const profile::Region* region, const std::vector<profile::Frame>& stack,
                               std::uint64_t count);

    /// Adds a block to a thread's trace, whose ticks are milliseconds. Thread 0 is the main one, and others are
    /// OpenMP's. The regions must have been made.
    profile::TraceBlock& trace(std::uint32_t thread, std::vector<core::TraceEvent> events);

    /// Returns the path.
    std::string save(const Scratch& directory, const std::string& name) const;

    profile::Profile stored;
    std::vector<profile::TraceBlock> blocks;
};

[[nodiscard]] std::string report_of(const std::vector<MadeRun>& runs, const report::Options& options = {});
[[nodiscard]] Json json_of(const std::vector<MadeRun>& runs, report::Options options = {});
/// One field of each object in a list.
[[nodiscard]] Json each(const Json& list, const std::string& field);

}  // namespace likwid_auto::test
