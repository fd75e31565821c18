// Gathers the settings from the YAML file and the environment.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "config/settings/settings.h"

namespace likwid_auto::config {

/// Values are trimmed, and an empty one counts as unset.
using Variables = std::map<std::string, std::string, std::less<>>;

[[nodiscard]] Variables current_variables();
/// The same from NAME=VALUE strings.
[[nodiscard]] Variables to_variables(const std::vector<std::string>& assignments);

/// The rank that an MPI launcher or Slurm has given the process with these variables.
[[nodiscard]] std::optional<int> find_rank(const Variables& variables);

struct ReadSettings {
    Settings settings;
    std::vector<std::string> problems;  // One for each bad setting, which was ignored.
    std::vector<std::string> warnings;
};

/// Never throws for bad input.
[[nodiscard]] ReadSettings read_settings(const Variables& variables);

/// Applies a YAML document. `file` is its name in messages.
void apply_yaml(ReadSettings& result, std::string_view text, std::string_view file);

}  // namespace likwid_auto::config
