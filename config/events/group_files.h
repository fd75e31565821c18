// The two formats of a group file. Messages of InputError begin with the file and the line.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "config/events/groups.h"

namespace likwid_auto::config {

inline constexpr std::size_t max_group_file_bytes = std::size_t{256} << 10;
inline constexpr std::size_t max_metrics = 256;

/// A group while it is being read.
struct GroupDraft : GroupDefinition {
    std::map<std::string, std::string> terms;  // Named parts of formulas, already expanded.

    /// Both skip an exact duplicate. They throw InputError if the counter or metric name is already used for something
    /// else, or if the group is full.
    void add_event(const profile::Event& event);
    void add_metric(const profile::Metric& metric);
};

/// Parses LIKWID's format, with the sections SHORT, EVENTSET, METRICS and LONG.
[[nodiscard]] GroupDraft parse_likwid_group(std::string_view text, const std::string& file);

/// Parses our YAML format. `load_included` is called for each name under `include`.
[[nodiscard]] GroupDraft parse_yaml_group(std::string_view text, const std::string& file,
                                          const Architecture& architecture,
                                          const std::function<GroupDraft(const std::string&)>& load_included);

}  // namespace likwid_auto::config
