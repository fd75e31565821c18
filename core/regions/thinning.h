// What a team's member does where its waits or tasks are too short to measure in full.
//
// Its meter then runs on through many changes of activity, in one thinned lap. The changes read no counter and write no
// log. Each interval between them is counted, a random share is timed, and the rest is booked with its site's mean.
// When the lap ends, those waits are taken out of its work. A long interval ends it at once, and so does every event
// that is not handled here. Call all of these as bookkeeping. core/regions/activity.h has the steps that only count.
#pragma once

#include "core/regions/team_member.h"

namespace likwid_auto::core {

/// For end_thinned_lap().
void end_thinned_lap(Thread& thread, Member& member) noexcept;

/// Afterwards the thread's meter, log, clock and rows are up to date.
[[gnu::always_inline]] inline void end_thinned_lap(Thread& thread) noexcept {
    if (thread.thinned != nullptr) [[unlikely]]
        end_thinned_lap(thread, *thread.thinned);
}

/// For thinned_member().
[[nodiscard]] Member* begin_thinned_lap(Thread& thread, Member& member) noexcept;
void decide_on_thinning(const Thread& thread, const Member& member) noexcept;

/// Call it before each change of activity that may be thinned. Null if this one must be measured in full.
[[nodiscard, gnu::always_inline]] inline Member* thinned_member(Thread& thread) noexcept {
    if (thread.thinned != nullptr) return thread.thinned;
    Member* member = thread.member;
    if (member == nullptr || !member->may_thin) return nullptr;
    ThinningState*& state = member->slot->thinning;
    if (state == nullptr && (state = create<ThinningState>()) == nullptr) [[unlikely]]
        return nullptr;
    TimeGovernor& governor = state->governor;
    if (governor.count(1)) [[unlikely]]
        decide_on_thinning(thread, *member);
    return governor.thins() && thread.activity == Activity::work ? begin_thinned_lap(thread, *member) : nullptr;
}

// The next three return false if the lap has ended instead, and the event is still to be measured.

/// Goes on with `task`, or with the region's own code, and with `next`, which is work or a barrier.
[[nodiscard]] bool change_thinly(Thread& thread, Member& member, ConstructSlot* task, Activity next) noexcept;
/// The same at a barrier of the team. Its stretches must be told apart, so this is always timed and logged.
[[nodiscard]] bool change_thinly_at_barrier(Thread& thread, Member& member, Activity next) noexcept;
/// A lock's wait leaves the thread's activity as it is.
[[nodiscard]] bool request_lock_thinly(Thread& thread, Member& member, LockCall call) noexcept;

/// For a thread in a thinned lap. False, and the lap ends, if no lock has been asked for in it.
[[nodiscard]] bool acquire_lock_thinly(Thread& thread, bool acquires) noexcept;

/// change_thinly_at_barrier() for a lap that has nothing but the team's barriers. Returns the time, or 0 if it has done
/// nothing.
[[nodiscard, gnu::always_inline]] inline std::uint64_t change_at_plain_barrier(Thread& thread, Activity next) noexcept {
    ThinnedLap& lap = thread.lap_state;
    Member* member = thread.thinned;
    if (member == nullptr || lap.open_count != 0 || thread.task.site != nullptr || next == thread.activity) return 0;
    const std::uint64_t now = ticks();
    if (next == Activity::barrier) {
        if (now >= member->lap_deadline || lap.changes >= member->slot->thinning->governor.changes_per_lap()) return 0;
        lap.since = now;
    } else {
        if (lap.watch.is_long(now - lap.since)) return 0;
        member->unbooked[Activity::barrier] += now - std::exchange(lap.since, 0);
        lap.changes += 2;
        lap.readings += 2;
    }
    thread.clock.show(thread.activity = next);
    thread.log.write(now, thread.state_in(thread.context(), next));
    return now;
}

}  // namespace likwid_auto::core
