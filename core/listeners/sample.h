// An ended call as listeners see it. Values are worked out only when a callback asks for them.
#pragma once

#include "core/listeners/listeners.h"
#include "core/record/event_value.h"

struct likwid_auto_sample {};

namespace likwid_auto::core {

/// One thread's part of one call, in ticks. All but the counters fits the one cache line that changes hands.
struct alignas(64) Share {
    std::uint64_t work = 0;
    std::uint64_t lock = 0;
    std::uint64_t busy = 0;  // Its time since the launch, less all barriers.
    std::uint64_t cpu_ns = 0;
    std::uint64_t page_faults = 0;
    std::uint64_t context_switches = 0;
    std::uint64_t call_start = 0;  // Tells this call's share from an earlier one's.
    std::int16_t cpu = -1;
    bool has_os_counts = false;
    bool has_counters = false;
    alignas(64) std::array<CounterTotals, max_thread_counters> counters;
};

struct Tally {
    std::uint64_t calls = 0;
    std::uint64_t ticks = 0;
};

/// A region as one thread tells of it.
struct Hearing {
    const Site* site = nullptr;
    Subscribers subscribers;
    const RegionNames* names = nullptr;
    std::uint64_t life_start = 0;  // Of the thread that the tallies belong to.
    Tally tally;
    GrowingArray<Tally> member_tallies;
};

struct EndedCall {
    Hearing* hearing = nullptr;
    std::uint64_t start = 0;
    std::uint64_t duration = 0;
    const TeamShares* team = nullptr;  // Null unless it is a parallel region's.
    std::uint32_t team_size = 1;
    std::uint32_t thread = 0;  // The number of the thread that tells of it.
    std::uint8_t group = 0;
    bool nested = false;
    std::uint64_t heard_generation = 0;      // Listeners that were set later do not hear of it.
    std::span<const CounterTotals> sockets;  // Empty if they were not read.
};

/// A sum with one writer, which any thread may read.
template <typename T>
class SharedSum {
public:
    void add(T more) noexcept { value_.store(get() + more, std::memory_order_relaxed); }
    [[nodiscard]] T get() const noexcept { return value_.load(std::memory_order_relaxed); }

private:
    std::atomic<T> value_{};
};

struct EventSum {
    SharedSum<double> value;
    SharedSum<double> ticks;          // Of the calls that gave a value.
    SharedSum<double> covered_ticks;  // The same, weighted by each value's coverage.
};

/// One thread's part of the global counters. Threads that shared them would slow each other down.
struct GlobalSums {
    SharedSum<std::uint64_t> calls, marker_calls;
    SharedSum<double> ticks, work, wait, imbalance;
    std::span<EventSum> events;
};

/// What one thread needs to tell listeners of its calls. It stays with the pooled Thread.
struct Audience {
    Process* process = nullptr;
    Listeners* listeners = nullptr;
    Audience* next = nullptr;
    bool telling = false;  // Calls that the thread makes meanwhile are measured, and not told of.
    CallbackFlag flag;
    EndedCall call;
    Hearing* last_hearing = nullptr;
    Table<Hearing> hearings;
    GrowingArray<CounterTotals> socket_room;
    double seconds_per_tick = 0;
    std::uint64_t recalibrate_at = 0;
    GlobalSums sums;
    Share own_share;  // For a marker or a thread's life.

    /// Null if that member left none.
    [[nodiscard]] const Share* share(std::uint32_t member) const noexcept {
        const Share* found = call.team == nullptr ? &own_share : call.team->find(member);
        return found != nullptr && found->call_start == call.start ? found : nullptr;
    }
};

/// Adds the audience's call to its sums.
void add_to_global_sums(Audience& audience) noexcept;

struct Sample : likwid_auto_sample {
    static constexpr int any_type = -1;

    Audience* audience = nullptr;
    const Subscriber* subscriber = nullptr;
    std::uint32_t member = 0;  // In the thread scope.

    /// Returns 0 or a likwid_auto_error.
    [[nodiscard]] int read(int counter, int type, EventValue& value) const noexcept;
    [[nodiscard]] const Site& site() const noexcept { return *audience->call.hearing->site; }
    /// Null if there is no memory.
    [[nodiscard]] const char* region_name() const noexcept;
    [[nodiscard]] std::uint32_t thread() const noexcept {
        const bool of_member = subscriber->scope == LIKWID_AUTO_SCOPE_THREAD && audience->call.team != nullptr;
        return of_member ? member : audience->call.thread;
    }
};

inline Share* TeamShares::find(std::uint32_t number) const noexcept {
    const auto block = static_cast<std::size_t>(std::bit_width(number + 1) - 1);
    Share* first = block < blocks_.size() ? blocks_[block].load(std::memory_order_acquire) : nullptr;
    return first == nullptr ? nullptr : first + (number + 1 - (1U << block));
}

}  // namespace likwid_auto::core
