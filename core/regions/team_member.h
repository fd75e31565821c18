// A thread's place in one call of a parallel region. Shared by the files that implement core/regions/teams.h.
#pragma once

#include "core/regions/teams.h"

namespace likwid_auto::core {

/// The time since a member's last barrier: see core/regions/stretches.h.
struct Stretch {
    std::uint64_t number = 0;  // Of the barriers before it in this call.
    std::uint64_t start = 0;
    std::uint64_t earlier_wait = 0;                // The member's barrier time before it.
    std::uint64_t busy = 0;                        // Its length without that wait, once the member has arrived.
    ConstructPlace place{.anchor = Anchor::none};  // What it holds, as far as the runtime has told the primary thread.
};

struct Member {
    Meter meter;
    Scope scope;
    Launch* launch = nullptr;
    RowSlot* slot = nullptr;  // Null if the call is not measured.
    std::uint64_t launch_start = 0;
    std::uint64_t span = 0;  // So far in this call: see ThreadTotals::span.
    std::uint32_t number = 0;
    std::uint32_t team_size = 0;
    std::uint32_t launch_index = 0;
    Stretch stretch;
    Activity activity_outside{};  // These three are what the thread did before it entered the team.
    ConstructRow* task_outside = nullptr;
    ClockState clock_outside;
    std::uint64_t team_state = 0;  // See Thread.
    bool arrived = false;
    bool running = false;  // False while it idles at the closing barrier, or in a task that waits there.
    bool ran_late_tasks = false;
    bool shares_cpus = false;  // This team or one around it has more than one thread.
    Member* outer = nullptr;
    Member* inner = nullptr;  // Kept for reuse.

    [[nodiscard]] bool is_measuring() const noexcept { return running && slot != nullptr; }
};

void arrive(Thread& thread, Member& member) noexcept;
/// switch_activity() for a member in the closing barrier, where it either idles or runs a task.
void switch_after_arrival(Thread& thread, Member& member, Activity next) noexcept;
/// On the starting thread, once it knows that its team is outermost: see Launch::is_outermost.
void begin_outermost_team(Thread& thread, Launch& launch) noexcept;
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
