// A thread's trace, on its way to the collector. Unlike the log for samples, it keeps even the shortest state, and says
// which task, lock or MPI call that is.
#pragma once

#include "core/record/thread_log.h"

namespace likwid_auto::core {

/// Stored traces have these numbers.
enum class TraceKind : std::uint8_t {
    state,      // In a pthread wait, the detail is its construct. In MPI, it is the number of the MpiRow.
    opened,     // A marker, a range or a thread's life has begun.
    closed,     // A marker, a range or a launch has ended.
    launched,   // The thread starts a team.
    joined,     // It enters one. The detail is the ticks since the launch.
    task,       // It now runs a task of the construct in the detail, or with 0 none.
    lock_wait,  // Since the event before, it has waited for the OpenMP lock in the detail.
    count
};

/// Each event has the context and the activity that follow it, so a reader can go on after events were dropped.
struct TraceEvent {
    static constexpr std::uint64_t largest_detail = (std::uint64_t{1} << 38) - 1;

    std::uint64_t ticks = 0;
    TraceKind kind{};
    Activity activity{};
    std::uint32_t context = 0;
    std::uint64_t detail = 0;

    [[nodiscard]] constexpr std::uint64_t packed() const noexcept {
        return static_cast<std::uint64_t>(kind) | static_cast<std::uint64_t>(activity) << 3 |
               std::uint64_t{context} << 6 | detail << 26;
    }
    [[nodiscard]] static constexpr TraceEvent unpacked(std::uint64_t ticks, std::uint64_t bits) noexcept {
        return {ticks, static_cast<TraceKind>(bits & 7), static_cast<Activity>(bits >> 3 & 7),
                static_cast<std::uint32_t>(bits >> 6 & 0xF'FFFF), bits >> 26};
    }
    bool operator==(const TraceEvent&) const = default;
};

/// Whose trace it is. Like a row, it passes to a later thread with the same number.
struct TraceOwner {
    std::uint32_t thread = 0;
    std::uint8_t by_creation = 0;  // See RowKey.
    std::uint8_t is_worker = 0;    // An OpenMP runtime made the thread.

    bool operator==(const TraceOwner&) const = default;
};

/// An entry of the record. A ring of LogEntry follows it, in which event n has the place n % capacity. The writer never
/// waits: it overwrites what the collector has not read in time, and the collector counts that.
struct alignas(entry_alignment) TraceRing {
    // A large ring lasts 10 ms at the highest rate of events. Only the first threads get one.
    static constexpr std::uint64_t large_capacity = std::uint64_t{1} << 18;
    static constexpr std::uint64_t small_capacity = std::uint64_t{1} << 14;
    static constexpr std::uint32_t most_large_rings = 256;
    static constexpr std::uint32_t most_rings = 4096;

    EntryHeader header;
    TraceOwner owner;
    std::atomic<std::uint64_t> written{0};  // Events are numbered from 0.

    [[nodiscard]] LogEntry* entries() const noexcept {
        return reinterpret_cast<LogEntry*>(const_cast<TraceRing*>(this) + 1);
    }
};

}  // namespace likwid_auto::core
