// A streaming JSON writer. Building a document tree would slow every process's exit, and take gigabytes of memory for a
// large merge.
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/unicode.h"

namespace likwid_auto {

class JsonWriter {
public:
    /// What makes valid UTF-8 of any bytes: one of the functions in support/unicode.h.
    using Escape = std::string(std::string_view);

    explicit JsonWriter(Escape* escape = escape_bytes) : escape_(escape) {}

    JsonWriter& begin_object() { return open('{'); }
    JsonWriter& end_object() { return close('}'); }
    JsonWriter& begin_array() { return open('['); }
    JsonWriter& end_array() { return close(']'); }
    JsonWriter& key(std::string_view name);
    /// Starts the next key or value on a line of its own.
    JsonWriter& line();

    JsonWriter& null() { return literal("null"); }
    /// Accepts any bytes. The output is also safe inside an HTML script element.
    JsonWriter& value(std::string_view bytes);
    /// Writes the number with full precision, or null if it is not finite.
    JsonWriter& value(double number);

    template <std::integral Integer>
    JsonWriter& value(Integer number) {
        if constexpr (std::same_as<Integer, bool>) {
            return literal(number ? "true" : "false");
        } else {
            return literal(std::to_string(number));
        }
    }

    template <class Value>
    JsonWriter& value(const std::optional<Value>& maybe) {
        return maybe ? value(*maybe) : null();
    }

    template <class Value>
    JsonWriter& value(const std::vector<Value>& list) {
        begin_array();
        for (const auto& item : list) value(item);
        return end_array();
    }

    template <class Value>
    JsonWriter& field(std::string_view name, const Value& content) {
        return key(name).value(content);
    }

    /// Returns the text written since the previous take().
    [[nodiscard]] std::string take();

private:
    JsonWriter& literal(std::string_view text);
    JsonWriter& open(char bracket);
    JsonWriter& close(char bracket);
    void separate();

    Escape* escape_;
    std::string text_;
    bool needs_comma_ = false;
};

}  // namespace likwid_auto
