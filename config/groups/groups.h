// Loads event groups: the shipped ones, the user's and LIKWID's. An event string becomes a group named Custom.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "config/machine/architecture.h"
#include "config/settings/settings.h"
#include "profile/profile.h"

namespace likwid_auto::config {

struct GroupDefinition {
    /// If the group has no variant for this architecture, the variant's events are already marked `unavailable`.
    profile::Group group;
    std::string help;
    std::string origin;     // Its file. Empty for OS and for event strings.
    bool supported = true;  // False for a shipped group that has no variant for the architecture.
    bool requires_no_smt = false;
};

/// Loads a group by name or path, or parses an event string. Throws InputError.
/// The settings give the user's own groups, and say whose columns the group is to have.
[[nodiscard]] GroupDefinition load_group(std::string_view request, const Architecture& architecture,
                                         const Settings& settings = {});

/// A message for each metric that is n/a because of its formula.
[[nodiscard]] std::vector<std::string> bad_metrics(const GroupDefinition& definition);

struct GroupListing {
    std::vector<GroupDefinition> groups;  // Those that load and are supported, sorted by name.
    std::vector<std::string> problems;    // One for each broken file.
};

[[nodiscard]] GroupListing list_groups(const Architecture& architecture, const Settings& settings = {});

/// task-clock, page-faults and context-switches.
[[nodiscard]] GroupDefinition os_group();

/// The OS group plus cycles and instructions. It is used if no events are asked for and all of these can be opened.
[[nodiscard]] GroupDefinition default_group();

}  // namespace likwid_auto::config
