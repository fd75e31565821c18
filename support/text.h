// String helpers for parsing users' input and for quoting it in messages.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <charconv>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace likwid_auto {

/// Bad input. what() is a whole message for the user, with the cause and, where there is one, the remedy.
struct InputError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

[[nodiscard]] std::string_view trim(std::string_view text);
/// The trimmed pieces between separators, empty ones included.
[[nodiscard]] std::vector<std::string_view> split(std::string_view text, char separator);
/// The pieces between runs of white space.
[[nodiscard]] std::vector<std::string_view> words(std::string_view text);
[[nodiscard]] std::string upper(std::string_view text);
[[nodiscard]] std::string lower(std::string_view text);
/// The candidate with the least edit distance from `name`, ignoring case. Empty if there are none.
[[nodiscard]] std::string nearest(std::string_view name, const std::vector<std::string>& candidates);

/// Empty unless all of `text` is one number that fits. `base` is for integers.
template <typename Number, typename... Base>
[[nodiscard]] std::optional<Number> parse_number(std::string_view text, Base... base) {
    Number value{};
    const char* end = text.data() + text.size();
    const auto result = std::from_chars(text.data(), end, value, base...);
    if (result.ec != std::errc() || result.ptr != end) return std::nullopt;
    return value;
}

/// In quotes, with control characters escaped, and short enough for a line.
[[nodiscard]] inline std::string in_quotes(std::string_view text) {
    constexpr std::size_t longest = 80;
    return fmt::format("{:?}{}", text.substr(0, longest), text.size() > longest ? "..." : "");
}

/// As one word of a shell command: in single quotes, unless it needs none.
[[nodiscard]] std::string shell_quoted(std::string_view text);

/// "a, b and 3 more", with at most `most` of the names.
[[nodiscard]] inline std::string first_few(const auto& names, std::size_t most = 8) {
    const std::size_t listed = std::min(names.size(), most);
    const std::string text =
        fmt::format("{}", fmt::join(names.begin(), std::next(names.begin(), static_cast<long>(listed)), ", "));
    return listed == names.size() ? text : fmt::format("{} and {} more", text, names.size() - listed);
}

/// An environment variable's value. Empty if it is not set.
[[nodiscard]] std::string_view environment(const char* name);

/// "1 thread", "2 threads".
[[nodiscard]] std::string counted_noun(std::size_t count, const std::string& noun);

}  // namespace likwid_auto
