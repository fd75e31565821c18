// A run after merging and analysis. Every output is a view of this.
#pragma once

#include <map>
#include <memory>

#include "profile/formula.h"
#include "profile/liveness.h"
#include "tools/report/model/accounting.h"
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
    static constexpr double least_other_cpus = 0.25;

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
    std::optional<profile::OwnCost> own_cost{};
    bool knows_noise = false;  // The kernel said for how long its threads were preempted.
    std::optional<Noise> noise{};
    std::size_t threads = 0;            // Without those that sleep through their lives.
    std::optional<double> sampled_s{};  // The CPU time that its samples stand for; empty if it was not sampled.
    Accounting accounting{};            // Empty for a plain file.

    /// Of the time for which its threads were ready to run, the part with a CPU. It is 1 unless the run was noisy.
    [[nodiscard]] double on_cpu_share() const { return noise ? 1 - noise->lost_share : 1; }
    std::vector<Step> history{};
    std::optional<double> peak_bytes{};
    std::optional<profile::Trace> trace{};
    std::map<int, std::size_t> traced_regions{};  // By context.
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

/// A region's times over all processes. Calls are summed, and the durations are those of the longest process. Only
/// `mpi_s` is their mean.
struct MergedTimes : Times {
    std::size_t processes = 0;
    std::size_t slowest = 0;  // The process with the most useful time, which is that outside MPI.
    std::size_t threads = 0;  // The largest number in any one process.
    double least_wall_s = 0;
    double mean_wall_s = 0;
    double least_useful_s = 0;
    double mean_useful_s = 0;
    double most_useful_s = 0;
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
    std::map<std::size_t, std::vector<profile::Construct>> other_constructs{};  // By process, and not yet added up.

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
    /// If the region has other nodes too: its times and measurements at this one.
    std::unique_ptr<Region> own;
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
    std::vector<int> ranks{};  // Those on which it holds. Empty if the processes have no ranks.
};

struct Report {
    std::vector<Source> sources;
    std::vector<LabelledGroup> groups;
    std::vector<Region> regions;           // In the order of the files.
    std::vector<std::size_t> shown;        // The regions that pass the filters, sorted.
    std::vector<Node> tree;                // Each node before its children, and the costliest sibling first.
    std::optional<Accounting> accounting;  // Of the process that the findings judge: in a job, the slowest rank.
    std::optional<Job> job;
    std::vector<Step> history;             // Of the breakdown. A job has its ranks' sum of CPUs and their most memory.
    std::optional<MergedSamples> samples;  // Empty if no process was sampled.
    HotSpots hot;                          // Of the whole run.
    HotSpots serial_hot;                   // Of the times at which a process had one thread at work.
    // These four are of the same process as the accounting.
    HotSpots own_hot;  // Only in a job.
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

    /// The breakdown that outputs show. There must be an accounting.
    [[nodiscard]] const Accounting& breakdown() const { return job ? job->mean : *accounting; }
    [[nodiscard]] bool shows_all_regions() const { return shown.size() == regions.size(); }
};

/// The process to which we have added most time. Null if no profile says.
[[nodiscard]] inline const Source* costliest_process(const Report& report) {
    const auto cost_s = [](const Source& source) { return source.own_cost ? source.own_cost->total_s() : -1; };
    const auto found = std::ranges::max_element(report.sources, {}, cost_s);
    return found != report.sources.end() && found->own_cost ? &*found : nullptr;
}

/// The activities, categories or slices without that for MPI, unless the run has timed it.
template <typename Parts>
[[nodiscard]] auto measured(const Report& report, const Parts& parts) {
    std::vector<typename Parts::value_type> kept(parts.begin(), parts.end());
    if (!report.job)
        std::erase_if(kept, [](const auto& part) { return part.key == core::categories[Category::mpi].key; });
    return kept;
}

}  // namespace likwid_auto::report
