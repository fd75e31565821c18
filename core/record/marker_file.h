// The one writer of LIKWID's marker file format. It keeps within the limits of LIKWID's own reader,
// unless a group has more than 64 events.
#pragma once

#include "core/base/text_buffer.h"
#include "core/record/event_value.h"

namespace likwid_auto::core {

/// A name that the format cannot hold is cut or cleaned, and ends in a hash of the whole name.
[[nodiscard]] TextBuffer<128> marker_file_tag(std::string_view name) noexcept;

/// Call header(), then tag() for regions 0, 1, …, then row() for their rows, region by region.
class MarkerFileWriter {
public:
    /// Receives the file piece by piece.
    using Sink = void (*)(void* destination, std::string_view text);

    MarkerFileWriter(Sink sink, void* destination) noexcept : sink_(sink), destination_(destination) {}

    /// No region may have more rows than `threads`. A `token` ties the file to its profile.
    /// This format cannot label an estimate, so a file without a profile to do that has `nan` in its place.
    void header(std::size_t threads, std::size_t regions, std::size_t groups, std::string_view token) noexcept;
    void tag(std::size_t region, std::string_view name, std::size_t group) const noexcept;

    struct Row {
        std::size_t region = 0;
        std::size_t group = 0;
        int cpu = 0;
        std::uint64_t calls = 0;
        double seconds = 0;
        std::size_t value_count = 0;
    };
    /// `value_of(i)` gives an EventValue.
    void row(const Row& row, const auto& value_of) const noexcept {
        Line line = begin_row(row);
        for (std::size_t i = 0; i < row.value_count; ++i) append_value(line, value_of(i), row.value_count);
        sink_(destination_, (line << '\n').view());
    }

private:
    using Line = TextBuffer<2047>;

    [[nodiscard]] static Line begin_row(const Row& row) noexcept;
    void append_value(Line& line, EventValue value, std::size_t value_count) const noexcept;

    Sink sink_;
    void* destination_;
    bool has_profile_ = false;
};

}  // namespace likwid_auto::core
