// What a timeline shows: spans of time on the threads' tracks.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

namespace likwid_auto::report {

/// What a span is. Many spans share one.
struct Label {
    std::string name;
    std::string_view category;  // A region's kind, an activity's key without its unit, "task", "fork" or "dropped".
    std::string_view colour;    // Its class in page.css.
    std::optional<std::size_t> region{};

    auto operator<=>(const Label&) const = default;  // NOLINT(modernize-use-nullptr): clang-tidy 14 sees a 0 in it.
};

/// The spans of one track nest. Each comes after all that it encloses. No two touch, since a reader that adds their
/// times in floating point could take that for an overlap: each start and end is at least 1 ns after the one before.
struct Span {
    std::uint32_t track = 0;
    std::uint32_t label = 0;
    std::uint32_t depth = 0;
    bool is_open = false;  // The trace ends, or has a gap, before it does.
    std::int64_t start_ns = 0;
    std::int64_t end_ns = 0;
};

using SpanSink = std::function<void(const Span&)>;

}  // namespace likwid_auto::report
