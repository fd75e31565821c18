// The one writer of LIKWID's marker file format. It keeps within the limits of LIKWID's own reader.
#pragma once

#include "core/record/event_value.h"

namespace likwid_auto::core {

/// Call header(), then tag() for regions 0, 1, …, then row() for their rows, region by region.
class MarkerFileWriter {
public:
    /// Receives the file line by line.
    using Sink = void (*)(void* destination, std::string_view line);

    MarkerFileWriter(Sink sink, void* destination) noexcept : sink_(sink), destination_(destination) {}

    /// No region may have more rows than `threads`. A `token` ties the file to its profile.
    /// This format cannot label an estimate, so a file without a profile to do that has `nan` in its place.
    void header(std::size_t threads, std::size_t regions, std::size_t groups, std::string_view token) noexcept;
    /// A name that the format cannot hold is cut or cleaned, and ends in a hash of the whole name.
    void tag(std::size_t region, std::string_view name, std::size_t group) const noexcept;

    struct Row {
        std::size_t region = 0;
        std::size_t group = 0;
        int cpu = 0;
        std::uint64_t calls = 0;
        double seconds = 0;
        std::span<const EventValue> values;
    };
    void row(const Row& row) const noexcept;

private:
    Sink sink_;
    void* destination_;
    bool has_profile_ = false;
};

}  // namespace likwid_auto::core
