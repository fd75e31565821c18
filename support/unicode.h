// Users' text can be any bytes. These make it safe to store and to show.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace likwid_auto {

/// Valid UTF-8, in which each stray byte reads \xNN. Different bytes never give the same text.
[[nodiscard]] std::string escape_bytes(std::string_view bytes);
/// The inverse of escape_bytes.
[[nodiscard]] std::string unescape_bytes(std::string_view text);
/// Like escape_bytes, and it also escapes the characters that a terminal would obey instead of showing.
[[nodiscard]] std::string printable(std::string_view bytes);

/// The terminal cells that printable text takes.
[[nodiscard]] std::size_t display_width(std::string_view text);
/// Printable text cut down to `width` cells. It loses its middle, since names differ most at their ends.
[[nodiscard]] std::string shorten(std::string_view text, std::size_t width);

}  // namespace likwid_auto
