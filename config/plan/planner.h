// From settings to a plan: the one call that the collector and the launcher make.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "config/settings/settings.h"
#include "core/record/plan.h"
#include "profile/profile.h"

namespace likwid_auto::config {

struct Planned {
    Settings settings;
    std::unique_ptr<core::Plan> plan;
    std::vector<profile::Group> groups;  // Describes plan->groups, in the same order. Never empty.
    /// The resolved CPU list, also where the pinning is left to likwid-perfctr or the OpenMP runtime.
    std::vector<int> cpus;
    /// Bad settings, one message each with the setting, the cause and the remedy. The plan ignores those settings.
    std::vector<std::string> problems;
    /// What was asked for and cannot be had here, such as an event without a PMU. Printed once, kept in the profile.
    std::vector<std::string> warnings;
    /// Remarks that are kept in the profile and not printed.
    std::vector<std::string> notes;
};

/// Reads the environment and the YAML file, and tries the events on this machine. Never throws for bad input.
/// `allowed_cpus` is the affinity mask that the process was given, and `runtimes` are those that it has loaded.
[[nodiscard]] Planned make_plan(const std::vector<int>& allowed_cpus, core::Runtimes runtimes = {});

}  // namespace likwid_auto::config
