// The user's settings, from the environment and YAML.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace likwid_auto::config {

/// An entry of the YAML file's `groups`, as written. Its events and formulas are checked when it is used.
struct YamlGroup {
    std::string name;
    std::string description;
    std::vector<std::pair<std::string, std::string>> events;   // Counter with its options, and event.
    std::vector<std::pair<std::string, std::string>> metrics;  // Name with its unit, and formula.
    std::string origin;                                        // "FILE:LINE", for messages.
};

/// Which columns the shipped groups have.
enum class Columns : std::uint8_t {
    own,            // In LIKWID's order, with memory channels summed, and with the event names that we have released.
    likwid,         // As close to LIKWID's as they can be: for likwid-perfctr and the C API.
    first_release,  // For the marker files of that release.
};

struct Settings {
    std::string threads;              // A CPU expression. Empty: no pinning.
    std::vector<std::string> events;  // One group name or event string each. Empty: the default group.
    std::vector<YamlGroup> groups;
    std::string output = "likwid-auto-%e-%h-%p.txt";
    std::uint64_t skip = 0;
    bool silent = false;
    unsigned debug = 0;
    std::vector<std::string> include;  // Shell patterns on region names.
    std::vector<std::string> exclude;
    unsigned callers = 0;
    double checkpoint_s = 10;             // 0: no checkpoints.
    std::optional<unsigned> sampling_hz;  // 0: no samples. Unset: the rate adapts to the run.
    bool trace = false;
    unsigned trace_limit_mib = 256;
    bool exact = false;
    bool strict = false;
    bool paused = false;

    /// Where `threads` and `events` were set, for error messages: the variable's name, or "FILE:LINE: KEY".
    std::string threads_origin = "LIKWID_THREADS";
    std::string events_origin = "LIKWID_EVENTS";

    // The launcher sets these five: see core/record/launcher_protocol.h.
    std::optional<int> asked_threads;
    bool cpus_are_explicit = false;
    bool pins_only = false;
    bool stands_in_for_likwid = false;
    Columns columns = Columns::own;
    std::string group_folder;  // From config_setGroupPath, in the C API.

    bool under_likwid = false;  // Started by LIKWID's own likwid-perfctr or likwid-pin.
    std::optional<int> rank;    // From the MPI launcher or Slurm.
    std::string job;
};

}  // namespace likwid_auto::config
