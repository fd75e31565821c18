// The launcher's command line.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace likwid_auto::run {

enum class Action : std::uint8_t {
    run,
    help,
    version,
    cpus,
    topology,
    check,
    groups,
    events,
    group_help,
    explain,
    domains
};

/// The name under which the launcher was started. The last two have LIKWID's flags and defaults.
enum class Name : std::uint8_t { likwid_auto, likwid_perfctr, likwid_pin };

struct Request {
    Name name = Name::likwid_auto;
    Action action = Action::run;
    std::string argument;  // The value given to --cpus or -E.
    std::string architecture;
    bool measure = false;

    std::vector<std::string> command;
    std::optional<std::string> pinned_cpus;    // -C
    std::optional<std::string> measured_cpus;  // -c
    std::vector<std::string> groups;
    std::optional<std::string> skip;
    std::optional<std::string> verbosity;
    std::optional<std::string> settings_file;
    std::optional<bool> mpi;  // Unset: it goes by the command.

    std::optional<std::string> report_file;
    bool likwid_csv = false;
    bool likwid_tables = false;
    bool stats = false;
    bool full = false;
    bool quiet = false;
    std::optional<double> timeline_s;  // -t
    bool trace = false;
    std::vector<int> scale;  // The counts of a scaling study.
    std::optional<int> repeats;

    // Only for likwid-perfctr.
    bool markers = false;
    bool command_only = false;  // --execpid
    bool stethoscope = false;   // -S, for which the command is sleep.

    // Only for likwid-pin.
    std::string delimiter = ",";
    std::optional<int> memory_policy;  // An MPOL_* value.
};

/// Throws InputError for bad usage. The first word that is not an option begins the command.
[[nodiscard]] Request parse_request(int argc, char** argv);

[[nodiscard]] std::string_view usage(Name name);
[[nodiscard]] std::string version(Name name);

}  // namespace likwid_auto::run
