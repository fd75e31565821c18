// A YAML document as plain data, within limits on size and depth.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace likwid_auto::config {

inline constexpr std::size_t max_yaml_bytes = std::size_t{256} << 10;
inline constexpr std::size_t max_yaml_depth = 16;
inline constexpr std::size_t max_yaml_values = 20'000;  // With aliases expanded.

struct YamlNode {
    enum class Kind : std::uint8_t { nothing, scalar, list, map };

    Kind kind = Kind::nothing;
    int line = 0;                    // From 1. For an entry of a map, the key's line.
    std::string key;                 // Set only for an entry of a map.
    std::string text;                // A scalar's text, trimmed.
    std::vector<YamlNode> children;  // A list's items or a map's entries, in order and with repeated keys.
};

/// Throws InputError with a message that begins with `file` and the line.
[[nodiscard]] YamlNode parse_yaml(std::string_view text, std::string_view file);

}  // namespace likwid_auto::config
