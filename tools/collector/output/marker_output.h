// A profile as a marker file.
#pragma once

#include <string>
#include <vector>

#include "profile/profile.h"

namespace likwid_auto::collector {

/// Each site and group with a finished call is a region, with a row for each thread. Under likwid-perfctr, which
/// expects a row for each of its CPUs at most, pass those as `likwid_cpus`. Only the first `groups` groups are written.
[[nodiscard]] std::string to_marker_file(const profile::Profile& profile, std::size_t groups,
                                         const std::vector<int>& likwid_cpus);

}  // namespace likwid_auto::collector
