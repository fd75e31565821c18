// Users' text can be any bytes. These make it safe to store and to show.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace likwid_auto {

/// Returns valid UTF-8, in which each invalid byte is written as \xNN. Different inputs never give the same result.
[[nodiscard]] std::string escape_bytes(std::string_view bytes);
/// The inverse of escape_bytes.
[[nodiscard]] std::string unescape_bytes(std::string_view text);
/// Like escape_bytes, but also escapes the control characters that a terminal would act on.
[[nodiscard]] std::string printable(std::string_view bytes);
/// The same for people, who need no inverse: a backslash stays as it is, so nothing is ever escaped twice.
[[nodiscard]] std::string legible(std::string_view bytes);

/// The terminal cells that printable text takes.
[[nodiscard]] std::size_t display_width(std::string_view text);
/// Shortens printable text to `width` cells by cutting out its middle, since names differ most at their ends.
[[nodiscard]] std::string shorten(std::string_view text, std::size_t width);

}  // namespace likwid_auto
