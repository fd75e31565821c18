// A thread's place in one call of a parallel region. Shared by the files that implement core/regions/teams.h.
#pragma once

#include "core/base/atomic_max.h"
#include "core/regions/teams.h"

namespace likwid_auto::core {

/// The time since a member's last barrier: see core/regions/stretches.h.
struct Stretch {
    std::uint64_t number = 0;  // Of the barriers before it in this call.
    std::uint32_t after = 0;   // The number of the construct before it, or for the first that of the context.
    std::uint64_t start = 0;
    std::uint64_t earlier_wait = 0;                // The member's barrier time before it.
    std::uint64_t busy = 0;                        // Its length without that wait, once the member has arrived.
    ConstructPlace place{.anchor = Anchor::none};  // What it holds, as far as the runtime has told the primary thread.
};

struct Member {
    Meter meter;
    Scope scope;
    const Fork* fork = nullptr;  // Both may be in other use once the closing barrier has opened.
    Launch* launch = nullptr;
    RowSlot* slot = nullptr;  // Null if the call is not measured.
    std::uint64_t span = 0;   // So far in this call: see ThreadTotals::span.
    std::uint32_t number = 0;
    std::uint32_t team_size = 0;
    Stretch stretch;
    Activity activity_outside{};  // These three are what the thread did before it entered the team.
    ConstructSlot* task_outside = nullptr;
    ClockState clock_outside;
    std::uint64_t team_state = 0;  // See Thread.
    bool arrived = false;
    /// False while it idles at the closing barrier, or in a task that waits there, unless that is in a thinned lap.
    bool running = false;
    bool ran_late_tasks = false;
    bool shares_cpus = false;  // This team or one around it has more than one thread.
    bool is_excluded = false;  // By the settings. It has a context and no slot.
    bool keeps_part = false;   // A consumer wants its ThreadPart.
    bool may_thin = false;
    Member* outer = nullptr;
    Member* inner = nullptr;  // Kept for reuse.
    /// The intervals of its thinned lap. Work is only that of tasks. Waits that do not fit a lap pass to the next.
    PerActivity<std::uint64_t> unbooked{};
    std::uint64_t lap_deadline = 0;

    [[nodiscard]] bool is_measuring() const noexcept { return running && slot != nullptr; }

    /// Raises a maximum that the whole team keeps. Writes to one cache line go one after another, and a wide team would
    /// queue for it. So there a thread leaves out a value that is larger by less than such a queue would take.
    void raise(std::atomic<std::uint64_t>& maximum, std::uint64_t value, const Process& process) const noexcept {
        constexpr std::uint32_t narrow = 4;
        constexpr std::uint64_t writes_per_microsecond = 64;
        if (team_size <= narrow) {
            fetch_max(maximum, value, 0);
        } else {
            fetch_max(maximum, value, maximum.load(std::memory_order_relaxed),
                      team_size * process.ticks_per_microsecond / writes_per_microsecond);
        }
    }
};

/// In an excluded region, OpenMP's waits and tasks change nothing. Only a task in the closing barrier does, since the
/// regions inside it need their parent.
[[nodiscard]] inline bool ignores_waits(const Thread& thread) noexcept {
    return thread.member != nullptr && thread.member->is_excluded && !thread.member->arrived;
}

/// Tells the governor of the counters of a call in which they were read.
inline void observe_call(const Thread& thread, RowSlot& slot, std::uint64_t span, std::uint64_t reading) noexcept {
    if (!thread.process->plan.exact) slot.governor.observe(span, reading, thread.instruments.microsecond / 8);
}

void arrive(Thread& thread, Member& member) noexcept;
/// switch_activity() for a member in the closing barrier, where it either idles or runs a task.
void switch_after_arrival(Thread& thread, Member& member, Activity next) noexcept;
/// Commits what the member has done since it last went to work in the closing barrier. It has idled for `idle` ticks.
void suspend_after_arrival(Thread& thread, Member& member, std::uint64_t idle) noexcept;
/// On the starting thread of a measured call, while the others wake up.
void primary_has_entered(Thread& thread, Launch& launch, RowSlot& slot, std::uint32_t team_size) noexcept;
/// enter_team() for a thread that has taken its place, and has found its slot if the call is measured.
void enter_in_full(Thread& thread, const Fork& fork, RowSlot* slot, std::uint32_t number,
                   std::uint32_t team_size) noexcept;
/// On the starting thread, after its team has joined: it goes back to the team around that one, if any.
void leave_team(Thread& thread, const Member& inner) noexcept;

/// A thread keeps one Launch and one Member for each depth of nesting, and reuses them. This gives the one below
/// `current`, which it makes and passes to `prepare` on first use. Null if there is no memory.
template <typename T, typename Prepare>
[[nodiscard]] T* next_deeper(T* current, T*& first, Prepare&& prepare) noexcept {
    T*& next = current == nullptr ? first : current->inner;
    if (next != nullptr) [[likely]]
        return next;
    T* made = create<T>();
    if (made == nullptr || !prepare(*made)) return nullptr;
    made->outer = current;
    return next = made;
}

}  // namespace likwid_auto::core
