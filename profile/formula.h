// Metric formulas in LIKWID's dialect.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "profile/profile.h"

namespace likwid_auto::profile {

/// Replaces each name that `replacements` has, in capitals, by that formula. Throws InputError if it gets too long.
[[nodiscard]] std::string substitute(std::string_view formula, const std::map<std::string, std::string>& replacements);
/// Whether any of these formulas names the counter.
[[nodiscard]] bool uses_counter(std::span<const Metric> metrics, std::string_view counter);

/// Throws InputError for bad syntax, or for a name that is none of the group's counters.
void check_formula(std::string_view formula, const Group& group);

/// A group's formulas, parsed once.
class GroupFormulas {
public:
    /// Throws InputError, naming the metric, for bad syntax or an unknown name.
    explicit GroupFormulas(const Group& group);
    GroupFormulas(GroupFormulas&&) noexcept;
    GroupFormulas& operator=(GroupFormulas&&) noexcept;
    ~GroupFormulas();

    /// Takes one Count for each event, and returns one for each metric. A metric has no value if one of its events has
    /// none, or if the result is not finite. Its coverage is the lowest among its events. Not thread-safe.
    [[nodiscard]] std::vector<Count> evaluate(std::span<const Count> events, double time_s, const Machine& machine);

private:
    struct Parsers;
    std::unique_ptr<Parsers> parsers_;
};

}  // namespace likwid_auto::profile
