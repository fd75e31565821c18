// The stored model: what one process measured. The collector fills it, and the report reads it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/model/construct_kinds.h"
#include "core/model/region_kinds.h"
#include "core/record/event_value.h"
#include "profile/mpi.h"
#include "profile/samples.h"
#include "profile/trace.h"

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
    std::string unit{};        // As the kernel gives it, such as MiB. Empty for a plain count.
    bool optional = false;     // The group's main metrics do without it, so its absence is no cause for a warning.
};

struct Metric {
    std::string name;  // With its unit in brackets.
    std::string formula;
    std::string unavailable{};  // Why the formula that was given is unusable. It is not stored.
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
    /// Below 1, the three totals above are estimates from this share of the calls, and `migrations` is a lower bound.
    double coverage = 1;

    // Only the row of a thread's whole life has the next three.
    bool created = false;                 // `thread` is its order of creation.
    std::optional<double> preempted_s{};  // Ready to run, but without a CPU.
    std::string name{};                   // Its own, if the program gave it one.

    [[nodiscard]] double work_s() const { return seconds[Activity::work]; }
    /// The time that `events` cover: a team member's work, and otherwise its waits too.
    [[nodiscard]] double counted_s(core::RegionKind kind) const {
        return core::region_kinds[kind].is_whole_life() ? seconds.sum() : work_s();
    }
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
    bool labelled = false;  // A parallel region whose name is the label of its Kokkos kernel.

    [[nodiscard]] const core::RegionKindInfo& traits() const { return core::region_kinds[kind]; }
    auto operator<=>(const Site&) const = default;  // NOLINT(modernize-use-nullptr): clang-tidy 14 sees a 0 in it.
};

/// A loop, a task construct or a place where threads wait, inside a region. core::ConstructFamily says what its
/// calls and times are.
struct Construct {
    core::ConstructKind kind{};
    std::string name;  // "loop at sp.c:88". With the kind and the file, it tells the construct from others.
    std::string file{};
    int line = 0;
    bool near = false;  // The compiler gave no exact line.
    core::Schedule schedule{};
    std::uint64_t calls = 0;
    double time_s = 0;
    double wait_s = 0;
    bool estimated = false;  // Only a random share of its calls was timed.

    // Only a stretch has the rest.
    bool ends_region = false;
    double imbalance_s = 0;  // The part of `wait_s` that the busiest thread of each pass causes.
    double longest_s = 0;    // For how long the busiest thread of each pass is busy.
    double primary_s = 0;    // For how long thread 0 is.

    [[nodiscard]] const core::ConstructKindInfo& traits() const { return core::construct_kinds[kind]; }
    [[nodiscard]] bool is(core::ConstructFamily family) const { return traits().family == family; }

    void add(const Construct& more) {
        if (schedule != more.schedule) schedule = core::Schedule::unknown;
        calls += more.calls;
        time_s += more.time_s;
        wait_s += more.wait_s;
        estimated = estimated || more.estimated;
        imbalance_s += more.imbalance_s;
        longest_s += more.longest_s;
        primary_s += more.primary_s;
    }
};

/// The name of the stretch that ends a region, where nothing says what it holds.
inline constexpr std::string_view last_stretch_name = "stretch up to the region's end";

/// Adds up the constructs that are the same, and puts the longest first.
[[nodiscard]] std::vector<Construct> merged(std::vector<Construct> constructs);

/// The calls of a region in one process.
struct Times {
    /// Parallel region: launches. Thread: threads that ended. Marker: the most pairs that one thread made.
    std::uint64_t calls = 0;
    /// Time during which at least one call was under way. Marker: the longest total of one thread.
    double wall_s = 0;
    std::optional<double> shortest_s, mean_s, longest_s;  // Of one call.

    /// Only a parallel region has the next five. They are means over the team, summed call by call.
    core::PerCategory<double> team_s{};  // NaN: the profile is older than that category.
    double fork_s = 0;                   // From the launch until a thread starts.
    // Two parts of the wait at barriers are the runtime's own.
    double join_s = 0;  // From the last arrival until the region ends.
    double sync_s = 0;  // Waking threads, and passing inner barriers.
    double solo_s = 0;  // The length of the calls whose team had one thread.

    /// In MPI calls, those of the regions inside it too: the longest total of one thread. It stands in the context's
    /// first region.
    double mpi_s = 0;
    double overhead_s = 0;  // Our estimate of the wall time that measuring added.
    /// Its threads' waits and pieces of tasks that were only counted. With any, its work and waits are estimates.
    std::uint64_t untimed = 0;
    bool open = false;  // A call was under way when the profile was written.
    std::uint64_t open_calls = 0;
    double open_s = 0;  // What those calls had added to `wall_s` by then, at least. No other figure includes them.

    [[nodiscard]] double wall_so_far_s() const { return wall_s + open_s; }
    [[nodiscard]] double useful_s() const { return std::max(0.0, wall_so_far_s() - mpi_s); }
    /// The wait at barriers that comes from uneven work.
    [[nodiscard]] double imbalance_s() const { return std::max(0.0, team_s[Category::imbalance] - join_s - sync_s); }
    /// The team's times with that as the imbalance. The rest of a call is runtime_s().
    [[nodiscard]] core::PerCategory<double> shown_team_s() const {
        core::PerCategory<double> shown = team_s;
        shown[Category::imbalance] = imbalance_s();
        return shown;
    }
    [[nodiscard]] double runtime_s() const { return fork_s + team_s[Category::imbalance] - imbalance_s(); }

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
    /// The part of `wall_s` with two or more threads, inside no other such team. Known if Profile::concurrency is.
    double outermost_s = 0;
    std::uint32_t open_team = 0;        // The size of the largest team whose call is under way.
    std::string build_id;               // Of the binary that its code is in; may be empty.
    std::vector<Construct> constructs;  // Of all groups. They stand in the context's first region.
};

/// Serial code between two parallel regions.
struct Gap {
    std::optional<int> after, before;  // Contexts. Empty: the program's start, or its end.
    std::uint64_t calls = 0;
    double time_s = 0;  // Without its MPI calls.
};

/// The wall time, divided by what ran side by side. A thread is active unless it waits in a pthread call.
struct Concurrency {
    double profiler_s = 0;  // The program waited for us to start.
    double teams_s = 0;     // A team of two or more threads ran.
    // Otherwise, while a thread waited for a lock: that time, divided as the waiting and the active threads are.
    double lock_s = 0;
    double beside_lock_s = 0;
    // Otherwise, by how many threads other than the main one were active.
    std::vector<double> with_main, without_main;
};

/// A stretch of a run's history. Its times are of that stretch alone.
struct HistoryStep {
    double end_s = 0;  // Since the process's start. It begins where the step before it ends.
    std::optional<double> cpu_s;
    std::optional<double> resident_bytes;  // The most that was seen.
    Concurrency times;
    core::PerCategory<double> team_s{};  // Means over the outermost teams. The wait at barriers is left to be the rest.
    std::uint64_t passes = 0;            // Of such teams: launches and inner barriers.
    double main_mpi_s = 0;               // These two are outside teams.
    double other_mpi_s = 0;
};

/// Memory is the program's own, without the record.
struct History {
    static constexpr std::size_t most_steps = 100;

    std::vector<HistoryStep> steps;
    std::optional<double> peak_bytes;
};

/// What a process that exited has used, and what else went on.
struct Usage {
    double cpu_s = 0;
    double system_s = 0;  // A part of `cpu_s`.
    double page_faults = 0;
    double peak_pages = 0;
    /// What it takes on this machine to fault a page in and to give it back. Measured only after many faults.
    std::optional<double> page_fault_s, page_release_s;
    /// CPU time on the allowed CPUs that went to other processes, and to other virtual machines.
    std::optional<double> other_load_s, stolen_s;
};

/// Estimates of the time that we have added to the run.
struct OwnCost {
    double start_and_exit_s = 0;  // The program waits while we start, and while we write the files.
    double calls_s = 0;           // Our code on its threads, as far as that holds up the run.
    double kernel_s = 0;          // Samples' interrupts, and dearer context switches.
    double collector_s = 0;       // The collector's CPU time, as far as no CPU was free for it.

    [[nodiscard]] double total_s() const { return start_and_exit_s + calls_s + kernel_s + collector_s; }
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
    double checkpoint_s = 10;            // The next one comes within this time; 0 if none is planned.
    std::string writer{};                // Where its collector's lock is.
    std::optional<int> asked_threads{};  // By --scale.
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
    // A profile of the first release lacks these.
    std::optional<Concurrency> concurrency;
    std::optional<Usage> usage;
    std::optional<OwnCost> own_cost;
    std::vector<Gap> gaps;
    std::optional<Samples> samples;  // Also empty if the run was not sampled.
    std::optional<Mpi> mpi;          // Also empty if no MPI call was seen.
    std::optional<History> history;
    std::optional<Trace> trace;
};

}  // namespace likwid_auto::profile
