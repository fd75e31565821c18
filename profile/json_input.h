// Reads a profile's values from JSON, checking each. To add a type, declare a load() for it in this namespace.
#pragma once

// simdjson, because parsing is most of what merging a thousand ranks costs.
#include <simdjson.h>

#include <utility>

#include "profile/profile.h"
#include "support/text.h"
#include "support/unicode.h"

namespace likwid_auto::profile::input {

/// A type of this namespace, so that the templates below find every load() in it.
struct Json : simdjson::dom::element {
    Json() = default;
    Json(simdjson::dom::element value) : element(value) {}
};

/// A cause, to which the callers add the place.
struct Damage : std::runtime_error {
    using std::runtime_error::runtime_error;
};

inline void require(bool condition, const char* cause) {
    if (!condition) throw Damage(cause);
}

inline void load(const Json& json, std::string& text) {
    std::string_view escaped;
    require(json.get(escaped) == simdjson::SUCCESS, "text was expected");
    text = unescape_bytes(escaped);
}

inline void load(const Json& json, bool& flag) {
    require(json.get(flag) == simdjson::SUCCESS, "true or false was expected");
}

inline void load(const Json& json, double& number) {
    require(json.get(number) == simdjson::SUCCESS, "a number was expected");
    require(number >= 0, "a number is negative");
}

template <std::integral Integer>
void load(const Json& json, Integer& number) {
    std::conditional_t<std::is_signed_v<Integer>, std::int64_t, std::uint64_t> wide = 0;
    const auto error = json.get(wide);
    require(error != simdjson::INCORRECT_TYPE, "a whole number was expected");
    require(error == simdjson::SUCCESS && std::in_range<Integer>(wide), "a number is out of range");
    number = static_cast<Integer>(wide);
}

template <class Value>
void load(const Json& json, std::optional<Value>& maybe) {
    if (!json.is_null()) load(json, maybe.emplace());
}

inline simdjson::dom::array list_in(const Json& json) {
    simdjson::dom::array items;
    require(json.get(items) == simdjson::SUCCESS, "a list was expected");
    return items;
}

template <class Value>
void load(const Json& json, std::vector<Value>& list) {
    const auto items = list_in(json);
    list.reserve(items.size());
    try {
        for (const Json item : items) load(item, list.emplace_back());
    } catch (const Damage& damage) {
        throw Damage(fmt::format("entry {}: {}", list.size(), damage.what()));
    }
}

/// Reads the places of a list from `first` on, which have fixed meanings. A later release may add more at the end.
void load_columns(const Json& json, std::size_t first, auto&... columns) {
    const auto items = list_in(json);
    require(items.size() >= first + sizeof...(columns), "a row has too few columns");
    auto next = items.begin();
    while (first-- > 0) ++next;
    ((load(Json(*next), columns), ++next), ...);
}

/// An object's fields. Unknown ones are left alone, so that a later release can add some.
class Fields {
public:
    explicit Fields(const Json& json) { require(json.get(object_) == simdjson::SUCCESS, "an object was expected"); }

    const Fields& maybe(std::string_view name, auto& value) const {
        try {
            if (simdjson::dom::element found; object_[name].get(found) == simdjson::SUCCESS) load(Json(found), value);
        } catch (const Damage& damage) {
            throw Damage(fmt::format("{}: {}", name, damage.what()));
        }
        return *this;
    }

    const Fields& need(const char* name, auto& value) const {
        if (object_[name].error() != simdjson::SUCCESS) throw Damage(fmt::format("\"{}\" is missing", name));
        return maybe(name, value);
    }

private:
    simdjson::dom::object object_;
};

/// In samples_reader.cpp, mpi_json.cpp and time_json.cpp.
void load(const Json& json, Samples& samples);
void load(const Json& json, Mpi& mpi);
void load(const Json& json, History& history);
void load(const Json& json, Trace& trace);

}  // namespace likwid_auto::profile::input
