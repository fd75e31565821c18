// The one event in which teams, named scopes and threads' lives end, and the interface of whoever consumes it.
// While nobody wants it, a call pays for one load and one branch.
#pragma once

#include "core/state/thread.h"

namespace likwid_auto::core {

/// How much of a call is wanted: nothing, its length, each thread's times, or each thread's events too.
enum class Detail : std::uint8_t { none, call, team, events };

/// The consumer's answer for one call. The two other fields are its own, and come back to it with the EndedCall.
struct Subscription {
    Detail detail = Detail::none;
    void* state = nullptr;
    std::uint64_t generation = 0;
};

/// One thread's part of one call. The times come first, and are all that Detail::team reads.
struct alignas(64) ThreadPart {
    std::uint64_t call_start = 0;  // Parts are reused, so this says which call the rest belongs to.
    ThreadTotals totals;
    int cpu = -1;
    std::array<CounterTotals, max_thread_counters> counters;

    /// Takes what has just been added to `row`. Tasks in the closing barrier have no calls, and add to the part.
    void keep(std::uint64_t start, const ThreadTotals& more, std::span<const CounterTotals> more_counters,
              const ThreadRow& row) noexcept;
};

/// The parts of a team's threads, by thread number. The team's size is not known in advance, so blocks of doubling size
/// are added as threads need them, and no part ever moves.
class TeamParts {
public:
    /// Null if that thread has never had one.
    [[nodiscard]] ThreadPart* find(std::uint32_t number) const noexcept {
        const auto block = static_cast<std::size_t>(std::bit_width(number + 1) - 1);
        ThreadPart* first = block < blocks_.size() ? blocks_[block].load(std::memory_order_acquire) : nullptr;
        return first == nullptr ? nullptr : first + (number + 1 - (1U << block));
    }
    /// Null if there is no memory.
    [[nodiscard]] ThreadPart* find_or_add(std::uint32_t number) noexcept;

private:
    std::array<std::atomic<ThreadPart*>, 24> blocks_{};  // Block k has 2^k parts.
};

struct CallFacts {
    Subscription subscription;
    const Context* context = nullptr;
    std::uint64_t start = 0;
    std::uint64_t duration = 0;
    std::uint32_t thread = 0;  // The number of the thread on which it ended.
    std::uint8_t group = 0;
    std::uint32_t team_size = 1;
    const TeamParts* team = nullptr;         // Null unless it is a parallel region's.
    std::span<const CounterTotals> sockets;  // Empty if they were not read.
};

/// Each Thread has one, which it reuses. It holds copies, because the consumer may start regions that reuse the meters.
struct EndedCall : CallFacts {
    bool in_delivery = false;        // Calls that the thread makes meanwhile are measured, but not delivered.
    void* consumer_state = nullptr;  // The consumer's own data for this thread.
    GrowingArray<CounterTotals> socket_room;
    ThreadPart own_part;  // For a call without a team.

    /// Null if that member left none, as when too little detail was wanted.
    [[nodiscard]] const ThreadPart* part(std::uint32_t member) const noexcept {
        const ThreadPart* found = team == nullptr ? &own_part : team->find(member);
        return found != nullptr && found->call_start == start ? found : nullptr;
    }
};

class CallConsumer {
public:
    /// Runs as bookkeeping: before a parallel region's call begins, and when any other call ends.
    virtual Subscription subscribe(Thread& thread, const Site& site) noexcept = 0;
    /// Runs outside bookkeeping, on the thread that ended the call, and so may call the application's code.
    virtual void consume(const EndedCall& call) noexcept = 0;
    /// The thread is ending in the middle of consume(), as by pthread_exit.
    virtual void abandon(const EndedCall& call) noexcept = 0;

protected:
    ~CallConsumer() = default;  // It lasts as long as the process.
};

/// Asks the process's consumer, if there is one, how much it wants of a call.
[[nodiscard]] inline Subscription subscribe(Thread& thread, const Site& site) noexcept {
    Process& process = *thread.process;
    if (!process.calls_wanted.load(std::memory_order_acquire)) [[likely]]
        return {};
    if (thread.ended_call == nullptr && (thread.ended_call = create<EndedCall>()) == nullptr) return {};
    return thread.ended_call->in_delivery ? Subscription{} : process.consumer.load()->subscribe(thread, site);
}

/// Fills in the thread's EndedCall, as that of a call without a team. Call it as bookkeeping, and deliver() afterwards.
EndedCall& describe_call(Thread& thread, const Subscription& subscription, const Context& context, std::uint8_t group,
                         std::uint64_t start, std::uint64_t duration, const SocketMeter* sockets) noexcept;

/// Hands the call to the consumer. Call it outside bookkeeping.
void deliver(EndedCall& call) noexcept;

}  // namespace likwid_auto::core
