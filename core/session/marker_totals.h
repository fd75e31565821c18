// What the markers have counted so far, for a program that asks while it runs.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace likwid_auto::core {

struct MarkerTotals {
    std::size_t event_count = 0;  // How many were written. An event that was not counted is NaN.
    double seconds = 0;
    std::uint64_t calls = 0;
};

/// The calling thread's finished calls of one marker in the active group.
[[nodiscard]] MarkerTotals read_marker(std::string_view tag, std::span<double> events) noexcept;

/// The finished calls of all outermost markers on the threads with that number.
[[nodiscard]] MarkerTotals read_thread_markers(std::size_t group, std::uint32_t thread,
                                               std::span<double> events) noexcept;
/// The marker call that ended last on a thread with that number, if it was counted with that group.
[[nodiscard]] MarkerTotals read_last_marker_call(std::size_t group, std::uint32_t thread,
                                                 std::span<double> events) noexcept;

/// Whether one of the program's markers has this tag in a marker file.
[[nodiscard]] bool is_tag_of_marker(std::string_view tag) noexcept;

}  // namespace likwid_auto::core
