#include "support/unicode.h"

#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>
#include <cctype>
#include <charconv>

namespace likwid_auto {
namespace {

struct Character {
    utf8proc_int32_t code = -1;  // Negative for a byte that is not valid UTF-8.
    std::size_t bytes = 1;
};

Character first_character(std::string_view text) {
    utf8proc_int32_t code = 0;
    const auto bytes = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                        static_cast<utf8proc_ssize_t>(text.size()), &code);
    if (bytes <= 0) return {};
    return {code, static_cast<std::size_t>(bytes)};
}

std::size_t cells(Character character) {
    return character.code < 0 ? 1 : static_cast<std::size_t>(utf8proc_charwidth(character.code));
}

bool starts_with_escape(std::string_view text) {
    const auto hex = [](char digit) { return std::isxdigit(static_cast<unsigned char>(digit)) != 0; };
    return text.size() >= 4 && text.starts_with("\\x") && hex(text[2]) && hex(text[3]);
}

/// Controls, line separators, and the marks that reverse the direction of what follows.
bool is_control(utf8proc_int32_t code) {
    return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069);
}

/// Whether the text is printable ASCII without a backslash. Nearly all text is, and it needs no decoding.
bool is_plain(std::string_view text) {
    return std::ranges::all_of(text, [](char byte) { return byte >= ' ' && byte <= '~' && byte != '\\'; });
}

struct Escapes {
    bool controls = false;
    bool backslashes = false;  // Those that would read as an escape.
};

std::string escaped(std::string_view bytes, Escapes also) {
    if (is_plain(bytes)) return std::string(bytes);
    std::string text;
    while (!bytes.empty()) {
        const auto [code, size] = first_character(bytes);
        if (code < 0 || (also.backslashes && starts_with_escape(bytes)) || (also.controls && is_control(code))) {
            for (const char byte : bytes.substr(0, size)) {
                text += fmt::format("\\x{:02x}", static_cast<unsigned char>(byte));
            }
        } else {
            text += bytes.substr(0, size);
        }
        bytes.remove_prefix(size);
    }
    return text;
}

}  // namespace

std::string escape_bytes(std::string_view bytes) { return escaped(bytes, {.backslashes = true}); }

std::string printable(std::string_view bytes) { return escaped(bytes, {.controls = true, .backslashes = true}); }

std::string legible(std::string_view bytes) { return escaped(bytes, {.controls = true}); }

std::string unescape_bytes(std::string_view text) {
    if (is_plain(text)) return std::string(text);
    std::string bytes;
    bytes.reserve(text.size());
    while (!text.empty()) {
        if (starts_with_escape(text)) {
            unsigned char byte = 0;
            std::from_chars(text.data() + 2, text.data() + 4, byte, 16);
            bytes += static_cast<char>(byte);
            text.remove_prefix(4);
        } else {
            bytes += text.front();
            text.remove_prefix(1);
        }
    }
    return bytes;
}

std::size_t display_width(std::string_view text) {
    if (is_plain(text)) return text.size();
    std::size_t width = 0;
    while (!text.empty()) {
        const Character character = first_character(text);
        width += cells(character);
        text.remove_prefix(character.bytes);
    }
    return width;
}

std::string shorten(std::string_view text, std::size_t width) {
    constexpr std::string_view gap = "..";
    const std::size_t whole = display_width(text);
    if (whole <= width) return std::string(text);
    const std::size_t kept = width - std::min(width, gap.size());
    const std::size_t head_cells = kept / 2;
    const std::size_t tail_start = whole - (kept - head_cells);
    std::string head;
    for (std::size_t position = 0; position < tail_start;) {
        const Character character = first_character(text);
        position += cells(character);
        if (position <= head_cells) head += text.substr(0, character.bytes);
        text.remove_prefix(character.bytes);
    }
    return head.append(gap.substr(0, width)).append(text);
}

}  // namespace likwid_auto
