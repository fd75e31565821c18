// The two formats of a group file. Messages of InputError begin with the file and the line.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>

#include "config/groups/groups.h"

namespace likwid_auto::config {

inline constexpr std::size_t max_group_file_bytes = std::size_t{256} << 10;
inline constexpr std::size_t max_metrics = 256;

/// A place in LIKWID's group of the same name.
struct LikwidColumn {
    std::string counter;  // PMC0, or a range such as MBOX[0-7]C0.
    std::string ours;     // The name that the formulas have for its event.
    std::string event;    // LIKWID's name for that event, where it differs from ours.
};

/// A group while it is being read.
struct GroupDraft : GroupDefinition {
    std::map<std::string, std::string> terms{};  // Named parts of formulas, already expanded.
    // See config/groups/arrangement.h for these three.
    std::vector<LikwidColumn> columns{};
    std::vector<std::string> metric_order{};
    std::set<std::string> likwid_only{};

    /// Both skip an exact duplicate, and throw InputError if the group is full or the counter is used for another
    /// event.
    void add_event(const profile::Event& event);
    void add_metric(const profile::Metric& metric);
};

/// The formula of a metric that is always n/a.
inline constexpr const char* no_formula = "0/0";

/// Parses LIKWID's format, with the sections SHORT, EVENTSET, METRICS and LONG.
[[nodiscard]] GroupDraft parse_likwid_group(std::string_view text, const std::string& file);

/// Parses our YAML format. `load_included` is called for each name under `include`.
[[nodiscard]] GroupDraft parse_yaml_group(std::string_view text, const std::string& file,
                                          const Architecture& architecture,
                                          const std::function<GroupDraft(const std::string&)>& load_included);

}  // namespace likwid_auto::config
