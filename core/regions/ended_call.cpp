#include "core/regions/ended_call.h"

#include <mutex>

namespace likwid_auto::core {

void ThreadPart::keep(std::uint64_t start, const ThreadTotals& more, std::span<const CounterTotals> more_counters,
                      const ThreadRow& row) noexcept {
    call_start = start;
    cpu = row.cpu.load(std::memory_order_relaxed);
    if (more.calls != 0) {
        totals = more;
        std::ranges::copy(more_counters, counters.begin());
        return;
    }
    totals.add(more);
    for (std::size_t i = 0; i < more_counters.size(); ++i) counters[i].add(more_counters[i]);
}

ThreadPart* TeamParts::find_or_add(std::uint32_t number) noexcept {
    if (ThreadPart* known = find(number)) return known;
    const auto block = static_cast<std::size_t>(std::bit_width(number + 1) - 1);
    if (block >= blocks_.size()) return nullptr;
    const std::lock_guard lock(running_process()->control_mutex);
    if (blocks_[block] == nullptr) blocks_[block] = create<ThreadPart>(std::size_t{1} << block);
    return find(number);
}

EndedCall& describe_call(Thread& thread, const Subscription& subscription, const Context& context, std::uint8_t group,
                         std::uint64_t start, std::uint64_t duration, const SocketMeter* sockets) noexcept {
    EndedCall& call = *thread.ended_call;
    static_cast<CallFacts&>(call) = {subscription, &context, start, duration, thread.row_set->number, group};
    // Counts that stand for several calls are of no use for this one.
    if (sockets != nullptr && sockets->weight() == 1 && call.socket_room.reserve(sockets->counts().size())) {
        std::ranges::copy(sockets->counts(), call.socket_room.all().begin());
        call.sockets = call.socket_room.all();
    }
    call.in_delivery = true;
    return call;
}

void deliver(EndedCall& call) noexcept {
    const int application_errno = errno;
    running_process()->consumer.load()->consume(call);
    call.in_delivery = false;
    errno = application_errno;
}

}  // namespace likwid_auto::core
