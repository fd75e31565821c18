// The plan: what to count and where to pin. `config/` makes it, and the preloaded library follows it.
// It is plain data of fixed size, because it crosses from the collector to the application in shared memory.
#pragma once

#include <span>

#include "core/base/cpu_mask.h"

namespace likwid_auto::core {

inline constexpr std::size_t max_groups = 16;
inline constexpr std::size_t max_events = 512;          // In one group.
inline constexpr std::size_t max_thread_counters = 32;  // Events of one group with Source::thread_counter.
inline constexpr std::size_t max_core_kinds = 3;        // Kinds of core in a hybrid CPU.
inline constexpr std::size_t max_socket_counters = 1024;

/// The fields of perf_event_attr that select an event.
struct Encoding {
    std::uint32_t type = 0;
    bool exclude_user = false;
    bool exclude_kernel = true;  // Also excludes the hypervisor. Uncore, msr and power PMUs refuse it.
    bool user_read = false;      // A core PMU event, which may be readable without a system call.
    std::uint64_t config = 0;
    std::uint64_t config1 = 0;
    std::uint64_t config2 = 0;
};

/// Where an event's value comes from.
enum class Source : std::uint8_t {
    unavailable,       // Keeps its column and reads n/a.
    zero,              // A placeholder, such as AMD's MERGE.
    task_clock,        // This and the next two are counted for every thread, whatever the group.
    page_faults,       // User-mode faults.
    context_switches,  //
    thread_counter,    // A perf event that follows the thread.
    socket_counter,    // The sum of the SocketCounters that name this event.
};

/// A perf event that follows a thread.
struct ThreadCounter {
    std::uint16_t event = 0;
    /// Thread counters of one batch are opened as one kernel group, so they must fit the PMU together.
    std::uint8_t batch = 0;
    /// More than one on a hybrid CPU: one for each kind of core. Their counts are added.
    std::uint8_t encoding_count = 0;
    float scale = 1;  // From raw counts to the event's unit.
    std::array<Encoding, max_core_kinds> encodings{};
};

struct PlannedGroup {
    std::uint32_t event_count = 0;
    std::uint32_t thread_counter_count = 0;
    bool uses_pmu = false;  // Its thread counters compete with other groups' for hardware registers.
    std::array<Source, max_events> sources{};
    std::array<ThreadCounter, max_thread_counters> thread_counters{};

    /// In the order of their events. Readings and rows hold them in this order too.
    [[nodiscard]] std::span<const ThreadCounter> counters() const noexcept {
        return {thread_counters.data(), thread_counter_count};
    }
};

/// One descriptor of a socket-wide event: one memory channel of one socket, say.
struct SocketCounter {
    std::uint16_t group = 0;
    std::uint16_t event = 0;
    std::int32_t socket = 0;      // The kernel's package id, which on arm64 can be any number.
    std::uint16_t cpu = 0;        // The CPU to open it on.
    bool needs_register = false;  // The processes that open it take turns. An energy counter serves them all at once.
    bool left_to_other_rank = false;  // It is not opened, and reads n/a.
    double scale = 1;                 // From raw counts to the event's unit.
    Encoding encoding{};
};

/// The kinds of OpenMP runtime that a process has loaded. They read different variables.
struct Runtimes {
    bool gnu = false;
    bool llvm = false;  // Intel's too.
};

struct Plan {
    std::uint32_t group_count = 0;
    std::array<PlannedGroup, max_groups> groups{};
    std::uint32_t socket_counter_count = 0;
    std::array<SocketCounter, max_socket_counters> socket_counters{};

    std::uint32_t cpu_count = 0;  // 0: pin nothing.
    std::array<std::uint16_t, max_cpus> cpus{};
    std::uint64_t skip_mask = 0;
    std::uint32_t default_team_size = 0;  // 0: leave it to the OpenMP runtime.

    std::uint32_t callers = 0;       // Split parallel regions by this many calling frames.
    std::uint32_t debug = 0;         // LIKWID_DEBUG's level.
    bool perf_available = true;      // False where perf_event_open fails even for software events.
    bool fast_os_reads = false;      // The kernel passed the self-test of core/counters/os_counters.h.
    bool sampling = false;           // Threads keep a log for the collector's samples.
    bool tracing = false;            // They keep a trace.
    bool exact = false;              // Turns the overhead governor off.
    bool has_filters = false;        // The collector may mark sites as excluded.
    bool silent = false;             // Print nothing but errors.
    bool markers_may_rotate = true;  // False: as in LIKWID, only the program changes the markers' group.
    bool start_paused = false;       // As if collection had been stopped once.

    [[nodiscard]] std::span<const SocketCounter> sockets() const noexcept {
        return {socket_counters.data(), socket_counter_count};
    }
};

}  // namespace likwid_auto::core
