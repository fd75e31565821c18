#include "support/json_writer.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <utility>

namespace likwid_auto {

JsonWriter& JsonWriter::key(std::string_view name) {
    value(name);
    text_ += ':';
    needs_comma_ = false;
    return *this;
}

JsonWriter& JsonWriter::line() {
    separate();
    text_ += '\n';
    return *this;
}

JsonWriter& JsonWriter::value(std::string_view bytes) {
    literal("\"");
    const auto needs_no_escape = [](char byte) {
        return byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\' && byte != '<';
    };
    const auto plain = static_cast<std::size_t>(std::ranges::find_if_not(bytes, needs_no_escape) - bytes.begin());
    text_ += bytes.substr(0, plain);
    bytes.remove_prefix(plain);
    for (const char byte : escape_(bytes)) {
        if (byte == '"' || byte == '\\') {
            text_ += {'\\', byte};
        } else if (static_cast<unsigned char>(byte) < ' ' || byte == '<') {
            text_ += fmt::format("\\u{:04x}", static_cast<int>(byte));
        } else {
            text_ += byte;
        }
    }
    text_ += '"';
    return *this;
}

JsonWriter& JsonWriter::value(double number) {
    if (!std::isfinite(number)) return null();
    // Write whole numbers as integers, so that a count never appears as 1e+06.
    if (std::abs(number) < 0x1p63 && number == std::trunc(number)) return value(static_cast<std::int64_t>(number));
    std::array<char, 32> digits{};
    // Some JSON parsers refuse an integer that does not fit 64 bits, so write larger numbers with an exponent.
    char* const last = digits.data() + digits.size();
    char* end = std::abs(number) < 0x1p63
                    ? std::to_chars(digits.data(), last, number).ptr
                    : std::to_chars(digits.data(), last, number, std::chars_format::scientific).ptr;
    return literal({digits.data(), end});
}

std::string JsonWriter::take() { return std::exchange(text_, {}); }

JsonWriter& JsonWriter::literal(std::string_view text) {
    separate();
    text_ += text;
    needs_comma_ = true;
    return *this;
}

JsonWriter& JsonWriter::open(char bracket) {
    separate();
    text_ += bracket;
    return *this;
}

JsonWriter& JsonWriter::close(char bracket) {
    text_ += bracket;
    needs_comma_ = true;
    return *this;
}

void JsonWriter::separate() {
    if (std::exchange(needs_comma_, false)) text_ += ',';
}

}  // namespace likwid_auto
