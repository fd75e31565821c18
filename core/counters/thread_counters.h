// The plan's perf events for one thread, group by group.
#pragma once

#include <array>
#include <span>

#include "core/counters/counter_reading.h"
#include "core/counters/descriptor.h"
#include "core/record/plan.h"

namespace likwid_auto::core {

/// At first all groups are on, and the kernel shares the PMU between them. After select(), only one has it.
class ThreadCounters {
public:
    /// Starts counting the calling thread. Returns the errno value of an event that did not open, or 0.
    int open(const Plan& plan) noexcept;
    /// `mapped` is false in a forked child, which has the descriptors but not the mappings.
    void close(bool mapped = true) noexcept;

    /// After the program has turned all perf events of this thread on or off.
    void restore() const noexcept;

    [[nodiscard]] bool has_pmu(std::size_t group) const noexcept { return selected_ == group; }
    /// Gives the PMU to `group`. `cpu_ns` is the thread's CPU time.
    void select(std::size_t group, std::uint64_t cpu_ns) noexcept;

    /// Time for which select() kept the group off is missed time. `own_thread`: the caller is the counted thread.
    void read(std::size_t group, std::span<CounterReading> readings, std::uint64_t cpu_ns,
              bool own_thread = true) const noexcept;

private:
    struct Counter {
        const volatile perf_event_mmap_page* page = nullptr;
        std::array<EventDescriptor, max_core_kinds> descriptors;
        std::array<bool, max_core_kinds> leads{};
        std::size_t kinds = 0;
        float scale = 1;
    };

    struct Group {
        std::span<Counter> counters;
        bool uses_pmu = false;
        bool on = true;
        std::uint64_t off_ns = 0;
        std::uint64_t off_since_ns = 0;

        [[nodiscard]] std::uint64_t time_off_ns(std::uint64_t cpu_ns) const noexcept {
            return off_ns + (on ? 0 : elapsed(off_since_ns, cpu_ns));
        }
    };

    static int open_group(const PlannedGroup& planned, std::span<Counter> counters) noexcept;
    static void turn(const Group& group, bool on) noexcept;
    static CounterReading read_from_kernel(const Counter& counter) noexcept;

    std::span<Group> groups_;
    std::size_t selected_ = max_groups;
};

}  // namespace likwid_auto::core
