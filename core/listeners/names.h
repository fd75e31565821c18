// Names that only the collector knows. They are asked for when a listener first needs them, so a program without
// listeners pays nothing.
#pragma once

#include <string_view>

#include "core/state/process.h"

namespace likwid_auto::core {

/// A copy that ends in a zero byte and is never freed. Its data() is null if there is no memory.
[[nodiscard]] std::string_view lasting_copy(std::string_view text) noexcept;

struct RegionNames {
    std::string_view name;  // As in the report. It ends in a zero byte.
    std::string_view function;
    std::string_view place;  // "jacobi.c:42"

    [[nodiscard]] bool has(std::string_view wanted) const noexcept {
        return wanted == name || (!wanted.empty() && (wanted == function || wanted == place));
    }
};

/// Both end in a zero byte.
struct EventNames {
    std::string_view name;
    std::string_view help;
};

/// Not thread-safe: the listeners' lock covers it.
class NameCache {
public:
    /// Null if there is no memory.
    [[nodiscard]] const RegionNames* of_region(Process& process, const Site& site) noexcept;
    /// Empty if the event has no name to be had. Valid until the next call.
    [[nodiscard]] EventNames of_event(Process& process, std::size_t group, std::size_t event) noexcept;

private:
    [[nodiscard]] std::string_view ask(Process& process, Question question, std::size_t subject) noexcept;

    Table<RegionNames> regions_;
    Answer answer_;
};

}  // namespace likwid_auto::core
