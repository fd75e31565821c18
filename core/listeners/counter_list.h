// The counters that listeners can read: a fixed list for each scope, followed by the configured events.
#pragma once

#include <bitset>
#include <span>

#include "core/listeners/names.h"
#include "core/regions/ended_call.h"
#include "likwid-auto/likwid-auto.h"

namespace likwid_auto::core {

inline constexpr int scope_count = 3;
inline constexpr std::size_t max_event_counters = 1024;  // Events with different names.
/// A counter's id is its scope times this, plus its place in the scope.
inline constexpr int ids_per_scope = 64 + max_event_counters;
using CounterBits = std::bitset<ids_per_scope>;

[[nodiscard]] constexpr bool is_scope(int scope) noexcept { return scope >= 0 && scope < scope_count; }

enum class Quantity : std::uint8_t {
    calls,
    time,
    total_time,
    team_size,
    category_time,
    wait_time,
    imbalance_time,
    imbalance,
    cpu,
    marker_calls,
    elapsed_time,
    event,
};

struct Counter {
    const char* name = nullptr;
    likwid_auto_type type{};
    Quantity quantity{};
    Detail needs{};
    const char* help = nullptr;
    Category category{};  // Of a category_time.
};

/// A configured event. There is one for each name, however many groups have it.
struct EventCounter : Counter {
    std::size_t index = 0;  // Among the events.
    Source source = Source::unavailable;
    std::uint16_t groups = 0;  // A bit for each that counts it.
    /// Its index in each of those groups: among the thread counters, or among all events if it is socket-wide.
    std::array<std::uint16_t, max_groups> places{};
};

/// It does not change once it is filled.
class CounterList {
public:
    /// False if there is no memory.
    [[nodiscard]] bool fill(Process& process, NameCache& names) noexcept;

    [[nodiscard]] int count(int scope) const noexcept;
    /// Null for an unknown id. It is an EventCounter if its quantity says so.
    [[nodiscard]] const Counter* find(int id) const noexcept;
    /// nth() and named() return a counter's id, or a likwid_auto_error.
    [[nodiscard]] int nth(int scope, int place) const noexcept;
    [[nodiscard]] int named(int scope, const char* name) const noexcept;
    [[nodiscard]] std::span<const EventCounter> events() const noexcept { return events_; }
    [[nodiscard]] Detail needs(int scope, const CounterBits& enabled) const noexcept;

private:
    [[nodiscard]] EventCounter* find_or_add(EventNames names) noexcept;

    std::span<EventCounter> events_;
};

}  // namespace likwid_auto::core
