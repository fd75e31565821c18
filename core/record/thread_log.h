// A thread's log: when it changed its context or its activity. The collector looks up each sample's time in it.
#pragma once

#include <array>

#include "core/model/activities.h"
#include "core/record/row.h"

namespace likwid_auto::core {

/// What a thread is doing. It is one word, so that a reader never sees half of it.
struct LoggedState {
    static constexpr std::uint64_t in_team = std::uint64_t{1} << 60;  // Its team, or one around it, has two threads.
    static constexpr std::uint64_t paused = std::uint64_t{1} << 61;   // Samples of it are dropped.
    /// It has asked for a lock, and the runtime will not say if the attempt fails. It waits while it is in the runtime.
    static constexpr std::uint64_t may_wait = std::uint64_t{1} << 62;
    // Short waits and calls are missing from the log, so where a sample falls tells what the thread was doing.
    static constexpr std::uint64_t unlogged_locks = std::uint64_t{1} << 63;  // In the runtime, it waits for a lock.
    static constexpr std::uint64_t unlogged_tasks = std::uint64_t{1} << 23;  // There it idles, and elsewhere it works.
    static constexpr std::uint64_t unlogged_mpi = std::uint64_t{1} << 39;    // Under our MPI hook, it is in MPI.
    /// In the place of a construct's number: the stretch that ends in a closing barrier.
    static constexpr std::uint32_t last_stretch = (1U << 20) - 1;

    std::uint64_t bits = 0;

    [[nodiscard]] static constexpr std::uint64_t of_activity(Activity activity) noexcept {
        return static_cast<std::uint64_t>(activity) << 20;
    }
    [[nodiscard]] static constexpr std::uint64_t of_member(std::uint32_t number) noexcept {
        return std::uint64_t{number & 0x7FFF} << 24;
    }
    [[nodiscard]] static constexpr std::uint64_t of_ended(std::uint32_t construct) noexcept {
        return std::uint64_t{construct} << 40;
    }

    /// 0 outside all regions.
    [[nodiscard]] constexpr std::uint32_t context() const noexcept { return bits & 0xF'FFFF; }
    [[nodiscard]] constexpr Activity activity() const noexcept { return static_cast<Activity>(bits >> 20 & 7); }
    /// Its number in the innermost team.
    [[nodiscard]] constexpr std::uint32_t member() const noexcept { return bits >> 24 & 0x7FFF; }
    /// The stretch or gap whose last entry this is, or 0. Which one a thread was in is known only when that ends.
    [[nodiscard]] constexpr std::uint32_t ended() const noexcept { return bits >> 40 & 0xF'FFFF; }
    [[nodiscard]] constexpr bool has(std::uint64_t flag) const noexcept { return (bits & flag) != 0; }
};

struct LogEntry {
    std::atomic<std::uint64_t> ticks;  // When the state began.
    std::atomic<std::uint64_t> state;
};

/// An entry of the record. A ring of LogEntry follows it, in which entry n has the place n % capacity. The log passes
/// to a later thread when its owner ends.
struct alignas(entry_alignment) ThreadLog {
    static constexpr std::uint64_t capacity = 16384;
    static constexpr std::size_t ring_bytes = capacity * sizeof(LogEntry);
    /// The collector samples at most so many threads at a time.
    static constexpr std::uint32_t most_logs = 1024;

    EntryHeader header;
    std::atomic<std::int32_t> owner{0};         // A thread id, or 0.
    std::atomic<std::uint64_t> owned_since{0};  // In ticks.
    std::atomic<std::uint64_t> newest{0};       // Entries are numbered from 1.
    std::atomic<std::uint64_t> last_ended{0};   // The latest entry that ends a stretch or gap.

    [[nodiscard]] LogEntry& operator[](std::uint64_t number) const noexcept {
        return reinterpret_cast<LogEntry*>(const_cast<ThreadLog*>(this) + 1)[number % capacity];
    }
};

/// The main thread's samples from before the collector started: see core/session/early_samples.h. It is followed by the
/// records of one perf event. The entry with stacks comes first, if there is one, and covers a shorter time.
struct EarlySamplesEntry {
    EntryHeader header;
    std::uint32_t text_bytes = 0;
    std::uint32_t is_full = 0;  // The event had turned itself off.
    std::uint64_t period_ns = 0;
    std::uint64_t cpu_ns = 0;  // What the thread used in that time, in the kernel too.
};

}  // namespace likwid_auto::core
