// A thread's time in each activity, up to this moment. Rows grow only when a call ends, so the collector takes the
// run's history from these clocks.
#pragma once

#include "core/record/construct_entries.h"

namespace likwid_auto::core {

/// Where a thread's time counts in the breakdown.
enum class ClockPlace : std::uint8_t {
    outside,      // It is in no team of two or more.
    team,         // It is a member of an outermost such team.
    nested_team,  // It has started a team inside that one. Its barriers there are work to the outer team.
    count
};

/// One word: the weight of a tick as a fraction of 2^64, whose low bits are the index of a sum. A member's weight is
/// one over the size of its team, so that adding up all clocks gives the teams' means.
struct ClockState {
    static constexpr std::uint64_t sums_per_place = 8;
    static constexpr std::uint64_t index_bits = 31;
    /// In the place of an activity: see LoggedState::may_wait. It is a wait while it lasts, and work if no lock
    /// follows.
    static constexpr auto lock_request = static_cast<Activity>(sums_per_place - 1);
    static_assert(Activity::count <= lock_request);

    std::uint64_t bits = 0;  // 0 counts for nothing.

    [[nodiscard]] static constexpr std::size_t index_of(ClockPlace place, Activity activity) noexcept {
        return static_cast<std::size_t>(place) * sums_per_place + static_cast<std::size_t>(activity);
    }
    [[nodiscard]] static constexpr ClockState at_work(ClockPlace place, std::uint32_t team_size) noexcept {
        return {std::uint64_t{UINT32_MAX / team_size} << 32 | index_of(place, Activity::work)};
    }

    [[nodiscard]] constexpr std::size_t index() const noexcept { return bits & index_bits; }
    [[nodiscard]] constexpr ClockPlace place() const noexcept {
        return static_cast<ClockPlace>(index() / sums_per_place);
    }
    [[nodiscard]] constexpr ClockState moved_to(ClockPlace other) const noexcept {
        return {(bits & ~index_bits) | index_of(other, Activity::work)};
    }
    /// This and moved_to() are for a state that is at work.
    [[nodiscard]] constexpr ClockState doing(Activity activity) const noexcept {
        return {bits | static_cast<std::uint64_t>(activity)};
    }
    [[nodiscard]] constexpr std::uint64_t weighted(std::uint64_t ticks) const noexcept {
        return static_cast<std::uint64_t>(static_cast<__uint128_t>(ticks) * bits >> 64);
    }
};

/// An entry of the record. It passes to a later thread when its owner ends.
struct ActivityClock {
    EntryHeader header;
    Tally is_main;  // 1 if it is the main thread's.
    Tally passes;   // The teams that it started, and their inner barriers.
    Tally state;
    Tally since;  // When that began. The sums leave it out.
    std::array<Tally, static_cast<std::size_t>(ClockPlace::count) * ClockState::sums_per_place> sums;
};

}  // namespace likwid_auto::core
