// An ended call as listeners see it. Values are worked out only when a callback asks for them.
#pragma once

#include "core/listeners/listeners.h"
#include "core/record/event_value.h"

struct likwid_auto_sample {};

namespace likwid_auto::core {

struct CallTotals {
    std::uint64_t calls = 0;
    std::uint64_t ticks = 0;
};

/// What one thread keeps for a region whose calls it passes to listeners.
struct WatchedRegion {
    const Site* site = nullptr;
    Subscribers subscribers;
    const RegionNames* names = nullptr;
    std::uint64_t life_start = 0;  // Thread objects are reused. This says which thread's life the totals are from.
    CallTotals totals;
    GrowingArray<CallTotals> member_totals;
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

/// One thread's part of the global counters. One sum for all threads would make them contend for its cache line.
struct GlobalSums {
    SharedSum<std::uint64_t> calls, marker_calls;
    SharedSum<double> ticks, work, wait, imbalance;
    std::span<EventSum> events;
};

/// What one thread needs to pass its calls to listeners. It stays with the pooled Thread.
struct Dispatcher {
    Process* process = nullptr;
    Listeners* listeners = nullptr;
    const EndedCall* call = nullptr;
    Dispatcher* next = nullptr;
    CallbackFlag flag;
    WatchedRegion* last_region = nullptr;
    Table<WatchedRegion> regions;
    double seconds_per_tick = 0;
    std::uint64_t recalibrate_at = 0;
    GlobalSums sums;

    /// The region of the call that is being delivered.
    [[nodiscard]] WatchedRegion& region() const noexcept {
        return *static_cast<WatchedRegion*>(call->subscription.state);
    }
};

/// Adds the dispatcher's call to its sums.
void add_to_global_sums(Dispatcher& dispatcher) noexcept;

struct Sample : likwid_auto_sample {
    static constexpr int any_type = -1;

    Dispatcher* dispatcher = nullptr;
    const Subscriber* subscriber = nullptr;
    std::uint32_t member = 0;  // In the thread scope.

    /// Returns 0 or a likwid_auto_error.
    [[nodiscard]] int read(int counter, int type, EventValue& value) const noexcept;
    [[nodiscard]] const Site& site() const noexcept { return *dispatcher->region().site; }
    /// Null if there is no memory.
    [[nodiscard]] const char* region_name() const noexcept;
    [[nodiscard]] std::uint32_t thread() const noexcept {
        const bool of_member = subscriber->scope == LIKWID_AUTO_SCOPE_THREAD && dispatcher->call->team != nullptr;
        return of_member ? member : dispatcher->call->thread;
    }
};

}  // namespace likwid_auto::core
