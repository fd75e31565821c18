// The writing end of a thread's trace: see core/record/trace_ring.h.
#pragma once

#include "core/base/memory.h"
#include "core/record/trace_ring.h"

namespace likwid_auto::core {

struct Process;

class TraceWriter {
public:
    /// Makes the ring on first use. False if the run is not traced, or there is no room.
    [[nodiscard]] bool open(Process& process, TraceOwner owner) noexcept;

    [[gnu::always_inline]] void write(const TraceEvent& event) noexcept {
        if (written_ == next_stop_) [[unlikely]]
            look_ahead();
        LogEntry& entry = ring_->entries()[written_ & (capacity_ - 1)];
        // The program's next atomic operation waits for our stores, so their cache lines must be here already.
        constexpr std::uint64_t ahead = 16;
        prefetch_for_writing(&ring_->entries()[(written_ + ahead) & (capacity_ - 1)]);
        // The collector must see the last count before it can see the event that this one overwrites change.
        entry.ticks.store(event.ticks, std::memory_order_release);
        entry.state.store(event.packed(), std::memory_order_release);
        ring_->written.store(++written_, std::memory_order_release);
    }

private:
    /// Makes the next pages present, so that no region counts their faults, and wakes the collector in time.
    void look_ahead() noexcept;

    TraceRing* ring_ = nullptr;
    std::uint64_t capacity_ = 0;
    std::uint64_t written_ = 0;
    std::uint64_t next_stop_ = 0;
    std::atomic<std::uint32_t>* doorbell_ = nullptr;
};

}  // namespace likwid_auto::core
