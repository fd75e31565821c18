// A run after merging and analysis. Every output is a view of this.
#pragma once

#include <memory>

#include "profile/formula.h"
#include "profile/liveness.h"
#include "tools/report/model/options.h"

namespace likwid_auto::report {

using core::Activity;
using core::Category;
using core::RegionKind;
using profile::Count;
using profile::ThreadRow;

/// A process, and the file that it came from.
struct Source {
    std::filesystem::path path;
    bool plain = false;  // A bare marker file: nothing is known of the process or its machine.
    profile::Process process;
    profile::Machine machine;
    std::string token{};
    profile::Liveness liveness = profile::Liveness::ended;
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

/// One process's wall time, in parts that add up to it: serial code, each category, and the runtime.
struct Accounting {
    std::size_t process = 0;
    double wall_s = 0;
    double serial_s = 0;
    core::PerCategory<double> parallel_s{};
    double runtime_s = 0;

    double pthread_s = 0;     // The part of the work during which pthreads ran outside parallel regions.
    bool unmeasured = false;  // serial_s includes calls that were unfinished, paused or filtered out.
    std::size_t team = 0;     // The size of the largest team; 0 without a parallel region.
    std::optional<double> parallel_efficiency, load_balance, speedup_limit;
};

struct Finding {
    std::string kind;
    std::optional<std::size_t> region;
    double saving_s = 0;  // Always an estimate.
    std::string headline;
    std::string evidence;
    std::string next_step;
};

struct Report {
    std::vector<Source> sources;
    std::vector<LabelledGroup> groups;
    std::vector<Region> regions;     // In the order of the files.
    std::vector<std::size_t> shown;  // The regions that pass the filters, sorted.
    std::vector<Node> tree;          // Each node before its children, and the costliest sibling first.
    std::optional<Accounting> accounting;
    std::vector<Finding> findings;  // The largest saving first.
    std::vector<std::string> notes;
    std::optional<double> wall_s;  // Of the longest process. Plain marker files have none.
    bool complete = true;
    bool running = false;
};

}  // namespace likwid_auto::report
