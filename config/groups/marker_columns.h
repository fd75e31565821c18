// A marker file does not name its columns, so they must be worked out from the groups that the run was given.
#pragma once

#include <string>
#include <vector>

#include "config/groups/groups.h"
#include "profile/marker_file.h"

namespace likwid_auto::config {

/// What the requested groups can have meant to that writer, the likeliest first. Each entry has all the groups, in
/// order. One request may name several, joined by '|'. Throws InputError if they cannot have meant anything.
[[nodiscard]] std::vector<std::vector<profile::Group>> possible_columns(const std::vector<std::string>& requests,
                                                                        const Architecture& architecture,
                                                                        profile::MarkerWriter writer,
                                                                        Settings settings = {});

}  // namespace likwid_auto::config
