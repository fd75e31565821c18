// Helpers shared by the commands of counter_commands.h.
#pragma once

#include <string>
#include <vector>

#include "config/events/host.h"
#include "config/groups/groups.h"
#include "config/settings/settings.h"

namespace likwid_auto::run {

/// The user's settings, for the groups in their YAML file.
[[nodiscard]] const config::Settings& counter_settings();
/// Prints what is wrong with them, and returns whether anything is.
bool say_settings_problems();

/// Loads the requested groups. One request may name several, joined by '|'. Throws InputError.
[[nodiscard]] std::vector<config::GroupDefinition> load_groups(const std::vector<std::string>& requests,
                                                               const config::Host& host);

/// Left-aligned columns, indented by two, with users' text made safe for a terminal.
void print_columns(const std::vector<std::vector<std::string>>& rows);

}  // namespace likwid_auto::run
