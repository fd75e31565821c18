// What is kept for MPI calls: see core/regions/mpi_calls.h.
#pragma once

#include "core/state/registry.h"
#include "core/state/thinned_lap.h"

namespace likwid_auto::core {

/// Where one thread books the calls from one place, or those of them that are on one channel.
struct MpiSlot {
    MpiRow* row = nullptr;  // Null while collection is stopped.
    std::uint32_t row_number = 0;
    MpiChannel* channel = nullptr;
    // A place's last collective, and the slot for that one's channel.
    std::uint64_t last_group = 0;
    std::uint64_t last_bytes = 0;
    const MpiSlot* last_channel = nullptr;
    SiteTiming timing;
};

struct MpiThreadState {
    // The call that is under way.
    Tally since;  // 0 while there is none. For one that is not timed, it is the last reading of the clock.
    const void* frame = nullptr;
    MpiSlot* slot = nullptr;
    std::uint16_t function = 0;
    MpiRole role = MpiRole::other;  // It stays until the next call.
    Activity activity_before{};
    bool in_team = false;
    bool is_thinned = false;  // Only a share of the calls from its place is timed.
    bool is_timed = true;

    TimeGovernor governor;
    PulseWatch watch;
    // What untimed calls have been booked with since the last reading, and the row of the latest.
    std::uint64_t assumed = 0;
    MpiRow* assumed_in = nullptr;

    std::uint64_t last_end = 0;  // 0 if it is not known.
    std::uint64_t in_gap = 0;    // Its ticks in calls since it last started an outermost team.
};

struct MpiProcessState {
    Overlap team_calls;
    std::atomic<std::uint32_t> slot_count{0};
    // Process::control_mutex guards these two.
    Table<RecordWriter::Placed<MpiChannel>> channels;
    std::uint32_t channel_count = 0;
};

}  // namespace likwid_auto::core
