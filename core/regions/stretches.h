// A team's time from one barrier to the next.
//
// The compiler may give each thread its own copy of a barrier's call, so the primary thread says which construct a
// stretch is, and the others follow. Threads also tell it how long they were busy. The wait that the busiest thread
// causes is imbalance. The rest of the wait goes on waking threads and passing the barrier, and is the runtime's.
#pragma once

#include "core/regions/team_member.h"

namespace likwid_auto::core {

/// The calling thread begins a loop, `sections`, `single` or `master`.
void begin_construct(const ConstructPlace& place) noexcept;

/// Around a barrier of the whole team, other than the closing one. They take the place of switch_activity().
Activity begin_barrier(const void* caller) noexcept;
void end_barrier(Activity next) noexcept;

// As bookkeeping, for a measured call.
/// When a member's meter has started.
void begin_first_stretch(Member& member) noexcept;
/// When it has arrived at the closing barrier.
void end_last_stretch(const Thread& thread, Member& member) noexcept;
/// On the primary thread, after the team has joined.
void record_last_stretch(Thread& thread, Member& primary) noexcept;
/// The primary thread's row for the stretch that ends the region and holds `place`. Null if there is no room.
[[nodiscard]] ConstructRow* last_stretch_row(Thread& thread, ConstructPlace place, const Context& context,
                                             std::uint32_t team_size) noexcept;

}  // namespace likwid_auto::core
