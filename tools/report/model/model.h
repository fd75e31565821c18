// A run after merging and analysis. Every output is a view of this.
#pragma once

#include <memory>

#include "profile/formula.h"
#include "profile/liveness.h"
#include "tools/report/model/hot_spots.h"
#include "tools/report/model/options.h"

namespace likwid_auto::report {

using core::Activity;
using core::Category;
using core::RegionKind;
using profile::Count;
using profile::ThreadRow;

/// Other load, or too few CPUs, distorted a process's times.
struct Noise {
    double lost_share = 0;  // Of the time for which its threads were ready to run, the part without a CPU.
    double other_cpus = 0;  // How many of its CPUs ran something else, on average; 0 if that was little.
};

/// A process, and the file that it came from.
struct Source {
    std::filesystem::path path;
    bool plain = false;  // A bare marker file: nothing is known of the process or its machine.
    profile::Process process;
    profile::Machine machine;
    std::string token{};
    profile::Liveness liveness = profile::Liveness::ended;
    bool sees_inside = false;  // Its release knew of constructs, and of waits in pthread calls.
    std::optional<profile::Usage> usage{};
    bool knows_noise = false;  // The kernel said for how long its threads were preempted.
    std::optional<Noise> noise{};
    std::size_t threads = 0;            // Without those that sleep through their lives.
    std::optional<double> sampled_s{};  // The CPU time that its samples stand for; empty if it was not sampled.
};

struct Times : profile::Times {
    std::uint64_t timed_calls = 0;  // Without the recursive ones.
};

/// What one process measured for a region.
struct ProcessPart {
    std::size_t process = 0;
    Times times;
    std::vector<ThreadRow> threads;  // In the order of their numbers.
    std::vector<profile::SocketRow> sockets;
};

/// A region's times over all processes. Calls are summed, and the durations are those of the slowest process.
struct MergedTimes : Times {
    std::size_t processes = 0;
    std::size_t slowest = 0;
    std::size_t threads = 0;  // The largest number in any one process.
    double least_wall_s = 0;
    double mean_wall_s = 0;
};

/// A group, with names that are unique within it.
struct LabelledGroup {
    profile::Group group;
    std::vector<std::string> labels;  // The names of its events, then of its metrics.
    std::vector<std::size_t> shown;   // Indices into `labels` that pass the filter.
    std::vector<bool> socket_wide;    // For each label. A metric is socket-wide if it uses a socket-wide event.
    std::unique_ptr<profile::GroupFormulas> formulas;

    [[nodiscard]] bool is_event(std::size_t label) const { return label < group.events.size(); }
};

/// A site's calls that one group measured.
struct Measurement {
    std::size_t group = 0;
    MergedTimes times;
    double share = 1;                // The fraction of the site's calls that this group measured.
    std::vector<Count> values;       // One for each of the group's labels.
    std::vector<ProcessPart> parts;  // In the order of the processes.
};

struct Region {
    profile::Site site;
    std::vector<std::string> callers;
    bool in_team = false;  // Some call started inside a parallel region.
    MergedTimes times;     // Over all groups.
    std::vector<Measurement> measurements;
    std::vector<profile::Construct> constructs{};  // Of the slowest process, the longest first.
    std::string build_id{};
    HotSpots hot{};                            // Of all processes, with the regions inside it.
    std::vector<std::uint32_t> sample_rows{};  // The indices of the rows that those come from.
    std::vector<MemberFunction> members{};     // Of the slowest process.

    /// Whether it is a start routine whose threads all slept through their lives.
    [[nodiscard]] bool is_idle() const;
};

/// Whether the row of a thread's life shows that it hardly used a CPU.
[[nodiscard]] inline bool sleeps_through(const ThreadRow& life) {
    constexpr double hardly = 0.02;
    return life.cpu_s && *life.cpu_s < hardly * life.seconds.sum();
}

inline bool Region::is_idle() const {
    const auto all_sleep = [](const ProcessPart& part) {
        return !part.times.open && std::ranges::all_of(part.threads, sleeps_through);
    };
    return site.kind == RegionKind::thread && std::ranges::all_of(measurements.front().parts, all_sleep);
}

/// The part of a thread's life that it spent neither on a CPU nor waiting for one.
[[nodiscard]] inline std::optional<double> blocked_s(const ThreadRow& life) {
    if (!life.cpu_s || !life.preempted_s) return std::nullopt;
    return std::max(0.0, life.seconds.sum() - *life.cpu_s - *life.preempted_s);
}

/// Whether the rows of a region's threads tell their waits from their work.
[[nodiscard]] inline bool knows_waits(const profile::Site& site, const Source& source) {
    return site.traits().is_team() || (site.traits().splits_waits && source.sees_inside);
}

/// A thread's times, with NaN for the waits where its row does not tell them from work.
[[nodiscard]] inline core::PerActivity<double> known_times(const ThreadRow& row, const profile::Site& site,
                                                           const Source& source) {
    core::PerActivity<double> times = row.seconds;
    if (knows_waits(site, source)) return times;
    for (const auto& wait : core::wait_activities) times[wait.id] = NAN;
    return times;
}

[[nodiscard]] inline double known_wait_s(const core::PerActivity<double>& times) {
    return std::isnan(times[Activity::barrier]) ? NAN : times.sum(Activity::barrier);
}

/// A thread of the process whose breakdown the report has.
struct ThreadLife {
    std::string name;
    ThreadRow row;  // Without events.
    bool idle = false;
};

/// Serial code between two regions. An empty end is the program's start or end.
struct Gap {
    std::optional<std::size_t> after, before;
    std::uint64_t calls = 0;
    double time_s = 0;
    HotSpots hot{};
};

/// A region under one chain of enclosing regions.
struct Node {
    std::size_t region = 0;
    std::optional<std::size_t> parent;
    std::size_t depth = 0;
    bool leaf = true;
    std::uint64_t calls = 0;
    double wall_s = 0;
    double self_s = 0;  // Outside the regions that it encloses.
    /// For a serial marker around parallel regions: its own events and those of the teams' other threads.
    std::vector<Measurement> all_threads;
};

/// One process's wall time, in parts that add up to it: serial code, each category, the runtime and ours.
struct Accounting {
    std::size_t process = 0;
    double wall_s = 0;
    double serial_s = 0;
    core::PerCategory<double> parallel_s{};
    double runtime_s = 0;
    double profiler_s = 0;

    double pthread_s = 0;     // The part of the work during which pthreads ran side by side outside parallel regions.
    double open_s = 0;        // The part of the work that is unfinished calls, whose waits are not known.
    double asleep_s = 0;      // The part of serial_s that the main thread spent asleep or in I/O, at least.
    double main_alone_s = 0;  // The part of serial_s in which the main thread was the active one.
    bool unmeasured = false;  // Some calls were unfinished, paused or filtered out.
    std::size_t team = 0;     // The size of the largest team; 0 without a parallel region.
    std::optional<double> parallel_efficiency, load_balance, speedup_limit, busy_cpus;
};

struct Finding {
    std::string kind;
    std::optional<std::size_t> region;
    double saving_s = 0;  // Always an estimate; 0 if it claims none.
    std::string headline;
    std::string evidence;
    std::string next_step;
    std::string file{};  // Of the construct that it is about, or else of the region.
    int line = 0;
};

struct Report {
    std::vector<Source> sources;
    std::vector<LabelledGroup> groups;
    std::vector<Region> regions;     // In the order of the files.
    std::vector<std::size_t> shown;  // The regions that pass the filters, sorted.
    std::vector<Node> tree;          // Each node before its children, and the costliest sibling first.
    std::optional<Accounting> accounting;
    std::optional<MergedSamples> samples;  // Empty if no process was sampled.
    HotSpots hot;                          // Of the whole run.
    HotSpots serial_hot;                   // Of the times at which a process had one thread at work.
    // These three are of the same process as the accounting.
    HotSpots own_serial_hot;
    std::vector<ThreadLife> threads;           // The main thread first.
    std::vector<Gap> gaps;                     // The longest first.
    std::vector<Finding> findings;             // The largest saving first.
    std::vector<std::string> checked, unseen;  // What the findings' rules looked for, and what they could not see.
    std::vector<std::string> warnings;         // What makes the whole report doubtful.
    bool noisy = false;
    std::size_t hidden_findings = 0;  // Those that the filters took out.
    std::vector<std::string> notes;
    std::optional<double> wall_s;  // Of the longest process. Plain marker files have none.
    bool complete = true;
    bool running = false;

    [[nodiscard]] bool shows_all_regions() const { return shown.size() == regions.size(); }
};

}  // namespace likwid_auto::report
