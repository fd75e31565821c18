// Finds the other parts of the product from this library's place, so that the installed tree can be moved.
#pragma once

#include "core/record/output_name.h"

namespace likwid_auto::core {

/// Appends the path of `relative`, which starts in the library's real directory.
void append_installed_path(PathBuffer& path, std::string_view relative) noexcept;

}  // namespace likwid_auto::core
