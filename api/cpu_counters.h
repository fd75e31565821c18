// A planned group's events, counted on one CPU.
#pragma once

#include <sys/types.h>

#include <optional>
#include <vector>

#include "core/counters/counter_reading.h"
#include "core/record/plan.h"
#include "profile/profile.h"

namespace likwid_auto::api {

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

/// Whose work is counted: {-1} for every process, or else the threads of this one.
using Tasks = std::vector<pid_t>;

/// Every process if the kernel allows that on `cpu`.
[[nodiscard]] Tasks countable_tasks(int cpu);

class CpuCounters {
public:
    /// `socket_counters` are those that this CPU reports. Its other socket-wide events read 0, so that a sum over
    /// CPUs has each socket once.
    CpuCounters(const core::PlannedGroup& group, const std::vector<core::SocketCounter>& socket_counters, int cpu,
                const Tasks& tasks);

    /// The errno value with which an event did not open, or 0.
    [[nodiscard]] int error(std::size_t event) const { return errors_[event]; }

    /// Each event's count since the call before.
    std::vector<profile::Count> advance();

private:
    struct Part {
        OpenEvent descriptor;
        std::size_t event = 0;
        double scale = 1;
        bool takes_turns = false;  // The kernel may multiplex it.
        /// For a thread's event on one CPU, "enabled" includes the time on other CPUs. The time that should have
        /// been counted is then the running time of this one of `clocks_`.
        std::optional<std::size_t> clock;
        core::CounterReading last{};
    };

    void open_for_task(const core::PlannedGroup& group, core::PerfTarget target);
    [[nodiscard]] core::CounterReading read(const Part& part) const;

    std::vector<Part> parts_;
    std::vector<OpenEvent> clocks_;
    std::vector<int> errors_;
};

}  // namespace likwid_auto::api
