// The stored model: what one process measured. The collector fills it, and the report reads it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/model/region_kinds.h"
#include "core/record/event_value.h"

namespace likwid_auto::profile {

using core::Activity;
using core::Category;

/// An event's total. Unknown is not zero, and an estimate says that it is one.
struct Count {
    std::optional<double> value;
    /// The share of the interval that was really counted. Below 1, `value` is already scaled up and is an estimate.
    double coverage = 1;
};

[[nodiscard]] inline Count to_count(core::EventValue value) {
    return std::isnan(value.value) ? Count{} : Count{value.value, value.coverage};
}

/// A sum with an unknown term is unknown.
inline void add_known(std::optional<double>& sum, std::optional<double> term) {
    sum = sum && term ? std::optional(*sum + *term) : std::nullopt;
}

/// Adds event by event. A sum with an estimated term is an estimate.
inline void add_counts(std::vector<Count>& sum, std::span<const Count> terms) {
    for (std::size_t i = 0; i < sum.size(); ++i) {
        add_known(sum[i].value, terms[i].value);
        sum[i].coverage = std::min(sum[i].coverage, terms[i].coverage);
    }
}

struct Event {
    std::string name;          // As the user or the group file wrote it.
    std::string counter;       // Its variable in formulas, options included: PMC0, PMC1:EDGEDETECT.
    bool socket_wide = false;  // Its counts are in Region::sockets, not in the threads' rows.
    std::string unavailable;   // Why it was not counted, with the remedy. Empty if it was.
};

struct Metric {
    std::string name;  // With its unit in brackets.
    std::string formula;
};

struct Group {
    std::string name;
    std::string description;
    std::vector<Event> events;
    std::vector<Metric> metrics;
};

/// One thread's totals over its finished calls of a region.
struct ThreadRow {
    /// The OpenMP thread number; outside a team 0 for the main thread and the order of creation for others;
    /// in a GPU region the device. A pthread and an OpenMP thread in one marker can share a number.
    int thread = 0;
    int cpu = -1;  // Where it last ran; -1 if unknown.
    std::uint64_t calls = 0;
    /// A marker has all its time from Start to Stop under work. NaN: the profile is older than that activity.
    core::PerActivity<double> seconds{};
    std::uint64_t migrations = 0;  // How often it was seen on another CPU than before.
    /// Kept for every group, over the same interval as `events`. Empty where perf_event is denied.
    std::optional<double> cpu_s, page_faults, context_switches;
    std::vector<Count> events;  // In the group's order.

    [[nodiscard]] double work_s() const { return seconds[Activity::work]; }
    [[nodiscard]] double wait_s() const { return seconds.sum(Activity::barrier); }
};

/// Socket-wide events over a region's wall time. Every process on a socket sees the same traffic, so a merge
/// takes each (host, socket) once.
struct SocketRow {
    int socket = 0;
    std::vector<Count> events;  // In the group's order; empty values for the events that follow threads.
};

/// Which code a region is. Equal sites are one region, in one profile and across processes.
struct Site {
    core::RegionKind kind = core::RegionKind::marker;
    std::string name;  // "sweep (jacobi.c:42)", a marker's tag, or the program's name.
    std::string function;
    std::string file;  // Empty if unknown.
    int line = 0;      // 0 if unknown.
    std::string module;

    [[nodiscard]] const core::RegionKindInfo& traits() const { return core::region_kinds[kind]; }
    auto operator<=>(const Site&) const = default;  // NOLINT(modernize-use-nullptr): clang-tidy 14 sees a 0 in it.
};

/// The calls of a region in one process.
struct Times {
    /// Parallel region: launches. Thread: threads that ended. Marker: the most pairs that one thread made.
    std::uint64_t calls = 0;
    /// Time during which at least one call was under way. Marker: the longest total of one thread.
    double wall_s = 0;
    std::optional<double> shortest_s, mean_s, longest_s;  // Of one call.

    /// Only a parallel region has the next three. They are means over the team, summed call by call.
    core::PerCategory<double> team_s{};  // NaN: the profile is older than that category.
    double fork_s = 0;                   // From the launch until a thread starts.
    /// The part of the imbalance that is the runtime's own: from the last arrival until the region ends.
    double join_s = 0;

    double overhead_s = 0;  // Our estimate of the wall time that measuring added.
    bool open = false;      // A call was under way when the profile was written.

    /// The length of all calls of a parallel region. It is `wall_s`, or more where calls ran side by side.
    [[nodiscard]] double team_total_s() const { return team_s.sum() + fork_s; }
};

/// A site in one context, measured with one group. The same site appears again under another parent or group.
struct Region : Times {
    Site site;
    std::vector<std::string> callers;  // Innermost first.
    int context = 0;                   // Names the node of the tree. Regions that differ only in group share it.
    std::optional<int> parent;         // The context of the enclosing marker, parallel region or thread.
    bool in_team = false;              // Started inside a parallel region, whose time already includes it.
    bool recursive = false;            // Started inside itself: it adds calls, and no times or events.
    std::size_t group = 0;             // Index into Profile::groups.
    std::vector<ThreadRow> threads;
    std::vector<SocketRow> sockets;
};

/// Where a CPU sits in the machine.
struct Cpu {
    int id = 0;
    int core = 0;
    int socket = 0;
};

struct Machine {
    std::string host;
    std::string cpu_name;      // The model string.
    std::string architecture;  // LIKWID's short name, such as zen4.
    double clock_hz = 0;       // Of the time-stamp counter: formulas' inverseClock is its inverse. 0 if unknown.
    int sockets = 1;
    int numa_domains = 1;
    std::vector<Cpu> cpus;  // Those that the process was allowed to use.
};

struct Process {
    int pid = 0;
    std::optional<int> rank;
    std::string job;
    std::string program;
    std::vector<std::string> command;
    std::vector<int> pinned_to;  // The pin list; empty if we pinned nothing.
    double started_at = 0;       // Seconds since the epoch.
    double written_at = 0;
    double wall_s = 0;
    bool complete = false;  // It ran its exit handlers.
    bool running = false;   // This is a checkpoint of a live process.
    bool partial = false;   // Calls were left out, as by a pause or a filter.
    // Only a checkpoint has these two. See profile/liveness.h.
    double checkpoint_s = 10;  // The next one comes within this time; 0 if none is planned.
    std::string writer{};      // Where its collector's lock is.
};

/// The program's own row is there once for each group, each time with the whole wall time. So is a thread's life.
/// All other regions divide their calls between the groups.
struct Profile {
    /// Also stands after the header numbers of the marker file, as "likwid-auto=<token>", to tie the two together.
    std::string token;
    Process process;
    Machine machine;
    std::vector<Group> groups;
    std::vector<Region> regions;
    std::vector<std::string> notes;  // Why something is missing or estimated.
};

}  // namespace likwid_auto::profile
