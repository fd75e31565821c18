// A row of the record: totals with one writer, which a reader never sees half updated.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>

#include "core/record/totals.h"

namespace likwid_auto::core {

enum class EntryType : std::uint32_t {
    module = 0x4C410001,
    site,
    context,
    note,
    thread_row,
    launch_row,
    socket_row,
    gpu_text,
    gpu_row,
    construct,
    construct_row,
    life_row,
    thread_log,
    early_samples,
    mpi_row,
    mpi_channel,
    activity_clock,
    trace_ring
};

/// Every entry of the record starts with this, at a multiple of entry_alignment.
struct EntryHeader {
    EntryType type{};
    std::uint32_t bytes = 0;
};
inline constexpr std::size_t entry_alignment = 64;

struct RowKey {
    std::uint32_t context = 0;
    std::uint32_t thread = 0;     // The OpenMP thread number, or the order of creation.
    std::uint32_t team_size = 0;  // 0 outside parallel regions.
    std::uint16_t counter_count = 0;
    std::uint8_t group = 0;
    std::uint8_t by_creation = 0;  // 1 if `thread` is the order of creation.

    bool operator==(const RowKey&) const = default;
};

// Values of Row::open.
inline constexpr std::uint64_t open_since_unknown = 1;
inline constexpr std::uint64_t open_for_good = std::uint64_t{1} << 63;  // Plus the ticks until its thread ended.

/// The totals exist twice. The writer fills the idle copy and then publishes it by raising `version`, so the
/// published copy is whole even if the writer is killed midway. Two sets of CounterTotals follow the struct.
template <typename Totals>
struct Row {
    EntryHeader header;
    RowKey key;
    std::atomic<std::uint32_t> version{0};
    std::atomic<std::int16_t> cpu{-1};
    std::atomic<std::uint64_t> open{0};  // 0, or the ticks at which the call under way began. See also the constants.
    Totals copies[2];

    [[nodiscard]] static constexpr std::size_t bytes(std::size_t counter_count) noexcept {
        return sizeof(Row) + 2 * counter_count * sizeof(CounterTotals);
    }

    /// For the writer.
    [[nodiscard]] const Totals& totals() const noexcept { return copies[version.load(std::memory_order_relaxed) & 1]; }
    [[nodiscard]] std::span<const CounterTotals> counters(std::size_t count) const noexcept {
        return {counter_copy(version.load(std::memory_order_relaxed), count), count};
    }

    void add(const Totals& more, std::span<const CounterTotals> more_counters) noexcept {
        publish([&](std::uint32_t now, std::uint32_t next) {
            if constexpr (requires { &Totals::set_to_sum; }) {
                copies[next & 1].set_to_sum(copies[now & 1], more);
            } else {
                (copies[next & 1] = copies[now & 1]).add(more);
            }
            const std::size_t count = more_counters.size();
            for (std::size_t i = 0; i < count; ++i) {
                CounterTotals counter = counter_copy(now, count)[i];
                counter.add(more_counters[i]);
                counter_copy(next, count)[i] = counter;
            }
        });
    }

    /// Lets `change` add to the published totals themselves, which is far cheaper than add(). A reader may then see a
    /// part of the change, so this is only for calls that are too short to matter one by one.
    template <typename Change>
    [[gnu::always_inline]] __attribute__((no_sanitize("thread"))) void add_in_place(Change&& change) noexcept {
        const std::uint32_t now = version.load(std::memory_order_relaxed);
        change(copies[now & 1]);
        version.store(now + 2, std::memory_order_release);
    }

    void replace(const Totals& totals) noexcept {
        publish([&](std::uint32_t, std::uint32_t next) { copies[next & 1] = totals; });
    }

    void clear(std::size_t counter_count) noexcept {
        publish([&](std::uint32_t, std::uint32_t next) {
            copies[next & 1] = {};
            std::fill_n(counter_copy(next, counter_count), counter_count, CounterTotals{});
        });
    }

    /// For any thread or process. False if the writer got in the way; the caller may try again.
    __attribute__((no_sanitize("thread"))) bool read(Totals& out,
                                                     std::span<CounterTotals> out_counters) const noexcept {
        const std::uint32_t seen = version.load(std::memory_order_acquire);
        out = copies[seen & 1];
        for (std::size_t i = 0; i < out_counters.size(); ++i)
            out_counters[i] = counter_copy(seen, out_counters.size())[i];
        order_accesses();
        return version.load(std::memory_order_relaxed) == seen;
    }

    /// Like read(), but it gives the totals as they were before the last change. The writer must be idle.
    void read_previous(Totals& out, std::span<CounterTotals> out_counters) const noexcept {
        const std::uint32_t previous = version.load(std::memory_order_acquire) + 1;
        out = copies[previous & 1];
        std::copy_n(counter_copy(previous, out_counters.size()), out_counters.size(), out_counters.begin());
    }

private:
    /// A fence that orders loads with loads and stores with stores. x86 does both anyway.
    static void order_accesses() noexcept {
#if defined(__x86_64__)
        std::atomic_signal_fence(std::memory_order_acq_rel);
#else
        std::atomic_thread_fence(std::memory_order_acq_rel);
#endif
    }

    [[nodiscard]] CounterTotals* counter_copy(std::uint32_t of_version, std::size_t count) const noexcept {
        return reinterpret_cast<CounterTotals*>(const_cast<Row*>(this) + 1) + (of_version & 1) * count;
    }

    template <typename Fill>
    void publish(Fill&& fill) noexcept {
        const std::uint32_t now = version.load(std::memory_order_relaxed);
        order_accesses();  // Readers must see the last version before we overwrite the copy before it.
        fill(now, now + 1);
        version.store(now + 1, std::memory_order_release);
    }
};

using ThreadRow = Row<ThreadTotals>;
using LaunchRow = Row<LaunchTotals>;
using LifeRow = Row<LifeTotals>;

}  // namespace likwid_auto::core
