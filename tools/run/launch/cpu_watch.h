// Counts CPU by CPU from outside the command, as LIKWID does for a whole run and for its timeline.
#pragma once

#include <optional>

#include "config/plan/planner.h"
#include "counting/cpu_counters.h"
#include "tools/run/cli/request.h"

namespace likwid_auto::run {

class CpuWatch {
public:
    /// What all groups counted between two readings.
    struct Interval {
        double seconds = 0;
        double ends_at_s = 0;                                          // Since the start.
        std::vector<std::vector<std::vector<profile::Count>>> counts;  // By group, CPU and event.
    };

    /// It watches the CPUs of -C or -c, or else all that it may use. Throws InputError.
    CpuWatch(const Request& request, const config::Planned& planned);

    [[nodiscard]] const std::vector<int>& cpus() const { return cpus_; }
    /// Its clock rate becomes more exact with each reading.
    [[nodiscard]] const profile::Machine& machine() const { return machine_; }

    /// Opens all groups, which take turns if they have to. It prints what does not open.
    void start(pid_t command) noexcept;
    /// Says once if counts are estimates, since LIKWID's layouts cannot.
    [[nodiscard]] Interval read();

private:
    void measure_clock();
    void tell(const std::string& message) const;

    const config::Planned& planned_;
    std::vector<int> cpus_;
    bool whole_cpus_ = false;  // Not only the command.
    profile::Machine machine_;
    core::ClockAnchor anchor_;
    std::vector<counting::GroupOnCpus> groups_;
    std::uint64_t started_ns_ = 0;
    std::uint64_t read_ns_ = 0;
    bool told_of_estimates_ = false;
};

}  // namespace likwid_auto::run
