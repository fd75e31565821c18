#include "core/state/trace_writer.h"

#include "core/base/memory.h"
#include "core/state/process.h"

namespace likwid_auto::core {

bool TraceWriter::open(Process& process, TraceOwner owner) noexcept {
    if (ring_ != nullptr || !process.plan.tracing) return ring_ != nullptr;
    const std::uint32_t made = process.trace_rings_made++;
    for (const std::uint64_t capacity : {TraceRing::large_capacity, TraceRing::small_capacity}) {
        const bool is_large = capacity == TraceRing::large_capacity;
        if (made >= (is_large ? TraceRing::most_large_rings : TraceRing::most_rings)) continue;
        ring_ = process.record.append_trace_ring(owner, capacity);
        capacity_ = capacity;
        doorbell_ = &process.record.header().mailbox.trace_doorbell;
        if (ring_ != nullptr) return true;
    }
    process.note(Warning::no_room_for_traces,
                 "some threads are not in the trace: there were over 4,096, or the limit on memory or file size is "
                 "reached (see ulimit -v and -f)");
    return false;
}

void TraceWriter::look_ahead() noexcept {
    constexpr std::uint64_t first_step = 256;  // Most threads never get further.
    const std::uint64_t longest_step = capacity_ / 8;
    const std::uint64_t step = std::clamp(written_, first_step, longest_step);
    if (written_ < capacity_) populate(ring_->entries() + written_, step * sizeof(LogEntry), true);
    next_stop_ = written_ + step;
    if (written_ < longest_step) return;
    ++*doorbell_;
    system_call(SYS_futex, doorbell_, FUTEX_WAKE, 1);
}

}  // namespace likwid_auto::core
