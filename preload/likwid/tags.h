// Tags and paths as C and Fortran pass them. A null pointer becomes a view with a null data().
#pragma once

#include <string_view>

namespace likwid_auto::preload {

[[nodiscard]] inline std::string_view c_text(const char* text) noexcept {
    return text == nullptr ? std::string_view() : std::string_view(text);
}

/// Fortran pads with blanks. Compilers differ in the width of `size`, whose low half is always right.
[[nodiscard]] inline std::string_view fortran_text(const char* text, int size) noexcept {
    if (text == nullptr || size < 0) return {};
    const std::string_view padded(text, static_cast<std::size_t>(size));
    return {text, padded.find_last_not_of(std::string_view(" \0", 2)) + 1};
}

}  // namespace likwid_auto::preload
