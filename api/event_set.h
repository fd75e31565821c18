// An event group added by perfmon_addEventSet, and its results on each CPU.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "config/plan/planner.h"
#include "counting/cpu_counters.h"
#include "profile/formula.h"

namespace likwid_auto::api {

struct Interval {
    std::vector<profile::Count> events;  // Empty until something has been measured.
    double seconds = 0;
};

struct CpuResults {
    Interval total;
    Interval last;
};

class EventSet {
public:
    /// Group `index` of the plan, for these CPUs.
    EventSet(const config::Planned& planned, std::size_t index, std::vector<int> cpus);

    profile::Group group;
    std::string request;  // The name or event string that it was made from.
    std::string help;
    std::vector<CpuResults> results;  // In the order of the CPUs.

    /// Opens the counters, unless they are open. They then hold the PMU until close().
    void open();
    void close() { counters_.clear(); }
    void begin_interval();
    /// Ends the interval of one CPU and begins its next.
    void end_interval(std::size_t thread);

    [[nodiscard]] double metric(int index, const Interval& interval, const profile::Machine& machine);

private:
    void warn_once(const std::string& message);

    core::PlannedGroup planned_;
    std::vector<core::SocketCounter> socket_counters_;
    std::vector<int> cpus_;
    std::optional<profile::GroupFormulas> formulas_;  // Made at first use, since that loads a library.
    std::vector<counting::CpuCounters> counters_;
    std::vector<std::uint64_t> began_ns_;
    std::set<std::string> warned_;
    bool silent_;
};

}  // namespace likwid_auto::api
