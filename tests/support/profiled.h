// Runs a program under the preload, and reads what it measured through `likwid-auto-report --json`.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tests/support/command.h"

namespace likwid_auto::test {

// A value that the report can give as null (n/a) is a std::optional here. Call value() before you compare its size:
// that throws on a null, whereas `std::nullopt < x` is true and would let a test pass by accident.

using Events = std::map<std::string, std::optional<double>>;

struct ThreadResult {
    int process = 0;
    int thread = 0;
    std::optional<int> cpu;
    std::uint64_t calls = 0;
    double work_s = 0;
    std::optional<double> wait_s;
    /// These are also empty if the results come from a marker file without a profile.
    std::optional<double> barrier_s, closing_s, lock_s, cpu_s;
    Events events;
};

struct RegionResult {
    std::string kind, name, group;
    std::optional<std::string> function, file, module;
    std::optional<int> line;
    std::uint64_t calls = 0;
    double wall_s = 0;
    /// Only a parallel region has these.
    std::optional<double> team_work_s, imbalance_s, team_lock_s, fork_s;
    std::optional<double> shortest_s, mean_s, longest_s;
    Events events;
    std::vector<ThreadResult> threads;
};

struct Results {
    bool complete = false;
    bool running = false;
    std::optional<double> wall_s;
    std::size_t process_count = 0;
    std::string notes;  // Each note is on a line of its own.
    std::vector<RegionResult> regions;
    std::string json;

    /// The one region with this name or function, in `group` if that is given. Throws if there is not just one.
    [[nodiscard]] const RegionResult& region(const std::string& name, const std::string& group = {}) const;
    /// The calls of each region of a kind, by function or else by name, over all groups.
    [[nodiscard]] std::map<std::string, std::uint64_t> calls(const std::string& kind) const;
};

/// Reads a file or a directory. Throws if the report refuses it, or leaves out a key that it must have.
Results read_results(const std::string& path);

/// `environment` with our library preloaded.
Environment preloaded(Environment environment = {});

/// One run under the preload, in a directory of its own.
struct Profiled {
    explicit Profiled(const Arguments& arguments, const Environment& environment = {});

    /// Reads all profiles in the directory, merged.
    [[nodiscard]] Results results() const { return read_results(directory.path()); }

    Scratch directory;
    Outcome outcome;
};

/// Returns `text` without the messages that likwid-auto printed.
std::string without_our_lines(const std::string& text);
std::size_t count_occurrences(const std::string& text, const std::string& part);

/// Whether an ordinary software event opens here. Containers often forbid it.
bool perf_event_works();

}  // namespace likwid_auto::test
