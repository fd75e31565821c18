// LIKWID's marker calls. They work in any order: before Init, without it, and after Close.
#pragma once

#include <cerrno>
#include <string_view>

namespace likwid_auto::core {

/// What LIKWID returns for a call that it cannot honour.
inline constexpr int marker_error = -EFAULT;

/// A tag with a null data() stands for a null pointer.
int register_marker(std::string_view tag) noexcept;
int start_marker(std::string_view tag) noexcept;
int stop_marker(std::string_view tag) noexcept;
int reset_marker(std::string_view tag) noexcept;

void init_markers() noexcept;
void next_marker_group() noexcept;

/// Whether markers may rotate through the groups: the program links to Start, and to neither NextGroup nor Get.
[[nodiscard]] bool program_leaves_groups_to_us() noexcept;
/// Whether it can be seen never to ask for a marker's totals.
[[nodiscard]] bool program_leaves_results_to_us() noexcept;

}  // namespace likwid_auto::core
