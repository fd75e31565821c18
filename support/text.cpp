#include "support/text.h"

#include <algorithm>
#include <numeric>

namespace likwid_auto {
namespace {

constexpr std::string_view blanks = " \t\r\n\v\f";

std::size_t edit_distance(std::string_view from, std::string_view to) {
    std::vector<std::size_t> row(to.size() + 1);
    std::iota(row.begin(), row.end(), std::size_t{0});
    for (const char letter : from) {
        std::size_t diagonal = row[0]++;
        for (std::size_t i = 1; i < row.size(); ++i) {
            const std::size_t replaced = diagonal + (letter == to[i - 1] ? 0 : 1);
            diagonal = row[i];
            row[i] = std::min({replaced, row[i] + 1, row[i - 1] + 1});
        }
    }
    return row.back();
}

/// Maps the 26 letters from `from` on to those from `to` on, whatever the locale.
std::string with_case(std::string_view text, char from, char to) {
    std::string result(text);
    for (char& letter : result) {
        if (letter >= from && letter < from + 26) letter = static_cast<char>(letter - from + to);
    }
    return result;
}

}  // namespace

std::string_view trim(std::string_view text) {
    const auto first = text.find_first_not_of(blanks);
    if (first == std::string_view::npos) return {};
    return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
    std::vector<std::string_view> pieces;
    for (;;) {
        const auto end = text.find(separator);
        pieces.push_back(trim(text.substr(0, end)));
        if (end == std::string_view::npos) return pieces;
        text.remove_prefix(end + 1);
    }
}

std::vector<std::string_view> words(std::string_view text) {
    std::vector<std::string_view> pieces;
    for (auto start = text.find_first_not_of(blanks); start != std::string_view::npos;) {
        const auto end = text.find_first_of(blanks, start);
        pieces.push_back(text.substr(start, end - start));
        start = text.find_first_not_of(blanks, end);
    }
    return pieces;
}

std::string upper(std::string_view text) { return with_case(text, 'a', 'A'); }

std::string lower(std::string_view text) { return with_case(text, 'A', 'a'); }

std::string nearest(std::string_view name, const std::vector<std::string>& candidates) {
    constexpr std::size_t longest_compared = 128;
    const std::string wanted = upper(name.substr(0, longest_compared));
    std::string best;
    std::size_t least = SIZE_MAX;
    for (const auto& candidate : candidates) {
        const std::size_t distance = edit_distance(wanted, upper(candidate));
        if (distance < least) {
            least = distance;
            best = candidate;
        }
    }
    return best;
}

std::string shell_quoted(std::string_view text) {
    constexpr std::string_view plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-+,:@%";
    if (!text.empty() && text.find_first_not_of(plain) == std::string_view::npos) return std::string(text);
    std::string quoted = "'";
    for (const char letter : text) quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
    return quoted + "'";
}

std::string_view environment(const char* name) {
    const char* value = std::getenv(name);
    return value == nullptr ? "" : value;
}

std::string counted_noun(std::size_t count, const std::string& noun) {
    return std::to_string(count) + ' ' + noun + (count == 1 ? "" : "s");
}

}  // namespace likwid_auto
