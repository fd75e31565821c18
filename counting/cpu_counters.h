// A planned group's events, counted CPU by CPU as LIKWID does it: for the C API, and from outside a program.
#pragma once

#include <sys/types.h>

#include <optional>
#include <set>
#include <vector>

#include "core/counters/counter_reading.h"
#include "core/record/plan.h"
#include "profile/profile.h"

namespace likwid_auto::counting {

/// Owns the descriptor of one perf event.
class OpenEvent {
public:
    OpenEvent(const core::Encoding& encoding, core::PerfTarget target, const OpenEvent* leader = nullptr);
    OpenEvent(OpenEvent&& other) noexcept;
    OpenEvent& operator=(OpenEvent&&) = delete;
    ~OpenEvent();

    /// 0, or the errno value with which it did not open.
    [[nodiscard]] int error() const { return fd_ < 0 ? -fd_ : 0; }
    [[nodiscard]] std::optional<core::PerfReading> read() const;

private:
    int fd_;
};

/// The tasks to count: {-1} for all processes, or else the ids of this process's threads.
using Tasks = std::vector<pid_t>;

[[nodiscard]] bool may_count_whole_cpu(int cpu);
/// Returns {-1} if the kernel allows counting all processes on `cpu`, and this process's threads otherwise.
[[nodiscard]] Tasks countable_tasks(int cpu);

class CpuCounters {
public:
    /// `socket_counters` lists the socket-wide counters that this CPU reports. All other socket-wide events read 0
    /// here, so that a sum over CPUs counts each socket once.
    CpuCounters(const core::PlannedGroup& group, const std::vector<core::SocketCounter>& socket_counters, int cpu,
                const Tasks& tasks);

    /// The errno value with which an event did not open, or 0.
    [[nodiscard]] int error(std::size_t event) const { return errors_[event]; }

    /// Returns each event's count since the previous call.
    std::vector<profile::Count> advance();

private:
    struct Counter {
        OpenEvent descriptor;
        std::size_t event = 0;
        double scale = 1;
        bool multiplexed = false;  // The kernel may multiplex it with other events.
        /// An index into `clocks_`. For an event bound to both a thread and a CPU, the kernel's enabled time includes
        /// the thread's time on other CPUs, so that clock's running time is used instead.
        std::optional<std::size_t> clock;
        core::CounterReading last{};
    };

    void open_for_task(const core::PlannedGroup& group, core::PerfTarget target);
    [[nodiscard]] core::CounterReading read(const Counter& counter) const;

    std::vector<Counter> counters_;
    std::vector<OpenEvent> clocks_;
    std::vector<int> errors_;
};

struct GroupOnCpus {
    std::vector<CpuCounters> cpus;
    std::set<std::string> failures;  // A message for each event that was planned and did not open.
};

/// The first listed CPU of each socket reports that socket's counters.
[[nodiscard]] GroupOnCpus open_on_cpus(const profile::Group& group, const core::PlannedGroup& planned,
                                       const std::vector<core::SocketCounter>& socket_counters,
                                       const std::vector<int>& cpus, const Tasks& tasks);

[[nodiscard]] std::vector<core::SocketCounter> socket_counters_of(const core::Plan& plan, std::size_t group);

}  // namespace likwid_auto::counting
