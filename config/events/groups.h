// Event groups: ours, the user's and LIKWID's, and event strings, which make a group named Custom.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "config/machine/architecture.h"
#include "config/settings/settings.h"
#include "profile/profile.h"

namespace likwid_auto::config {

struct GroupDefinition {
    /// An event is `unavailable` already if the group has no variant for the architecture.
    profile::Group group;
    std::string help;
    std::string origin;     // Its file. Empty for OS and for event strings.
    bool supported = true;  // False for a shipped group that has no variant for the architecture.
    bool requires_no_smt = false;
};

/// Loads a group by name or path, or parses an event string. Throws InputError.
/// Of `settings` it uses `groups`, and `under_likwid`, which gives the columns that likwid-perfctr will expect.
[[nodiscard]] GroupDefinition load_group(std::string_view request, const Architecture& architecture,
                                         const Settings& settings = {});

struct GroupListing {
    std::vector<GroupDefinition> groups;  // Those that load and are supported, sorted by name.
    std::vector<std::string> problems;    // One for each broken file.
};

[[nodiscard]] GroupListing list_groups(const Architecture& architecture, const Settings& settings = {});

/// task-clock, page-faults and context-switches.
[[nodiscard]] GroupDefinition os_group();

/// What is counted if nothing is asked for, where all of it opens: OS, cycles and instructions.
[[nodiscard]] GroupDefinition default_group();

}  // namespace likwid_auto::config
