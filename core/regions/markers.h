// LIKWID's marker calls. They work in any order: before Init, without it, and after Close.
#pragma once

#include <cerrno>
#include <cstdint>
#include <span>
#include <string_view>

namespace likwid_auto::core {

/// What LIKWID returns for a call that it cannot honour.
inline constexpr int marker_error = -EFAULT;

/// A tag with a null data() stands for a null pointer.
int register_marker(std::string_view tag) noexcept;
int start_marker(std::string_view tag) noexcept;
int stop_marker(std::string_view tag) noexcept;
int reset_marker(std::string_view tag) noexcept;

struct MarkerTotals {
    std::size_t event_count = 0;  // How many were written.
    double seconds = 0;
    std::uint64_t calls = 0;
};
/// The calling thread's finished calls in the active group. An event that was not counted is NaN.
[[nodiscard]] MarkerTotals read_marker(std::string_view tag, std::span<double> events) noexcept;

void init_markers() noexcept;
void next_marker_group() noexcept;

/// Whether markers may rotate through the groups: the program links to Start, and to neither NextGroup nor Get.
[[nodiscard]] bool program_leaves_groups_to_us() noexcept;

}  // namespace likwid_auto::core
