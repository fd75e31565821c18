// The words for true and false in a setting.
#pragma once

#include <algorithm>
#include <optional>
#include <string_view>

namespace likwid_auto::core {

/// In any letter case, and with any blanks around it. Empty if it is neither true nor false.
[[nodiscard]] constexpr std::optional<bool> parse_flag(std::string_view text) noexcept {
    constexpr std::string_view blanks = " \t\r\n";
    text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
    text.remove_suffix(text.size() - (text.find_last_not_of(blanks) + 1));
    const auto lower = [](char letter) { return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter; };
    const auto is = [&](std::string_view word) { return std::ranges::equal(text, word, {}, lower); };
    if (is("1") || is("true") || is("yes") || is("on")) return true;
    if (is("0") || is("false") || is("no") || is("off")) return false;
    return std::nullopt;
}

}  // namespace likwid_auto::core
