// The table of settings: each one's YAML key, its variable, and how its value is read.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "config/settings/settings.h"
#include "config/settings/yaml_tree.h"

namespace likwid_auto::config {

/// A setting's value and where it came from. An environment variable's value is always a scalar node.
struct SettingValue {
    const YamlNode& node;
    std::string_view file;    // Empty for a variable.
    std::string_view origin;  // The variable, or "FILE:LINE: KEY".
};

struct SettingKey {
    std::string_view key;
    std::string_view variable;  // Empty if there is none.
    /// Throws InputError with the cause and the remedy, and then leaves the settings as they were.
    void (*apply)(Settings&, const SettingValue&);
};

[[nodiscard]] std::span<const SettingKey> setting_keys();

/// Throws InputError unless every % in a file name is followed by % or by one of `letters`.
void check_placeholders(std::string_view name, std::string_view letters);

}  // namespace likwid_auto::config
