// The record's entries for MPI calls. docs/mpi.md says how waiting is told from transfer.
#pragma once

#include "core/model/mpi_functions.h"
#include "core/record/construct_entries.h"

namespace likwid_auto::core {

/// In the header.
struct MpiProcess {
    Tally rank;
    Tally size;                                // Of MPI_COMM_WORLD. 0: this and the rank are not known.
    std::atomic<std::uint64_t> team_ticks{0};  // The time during which any member of a team was in a call.
};

/// Which thread makes a call. A team of one does not count as a team.
enum class MpiCaller : std::uint8_t { main_thread, other_thread, team_member };

/// What is known of a number of bytes. A sum has the last of these that any of its terms has.
enum class Bytes : std::uint8_t { exact, at_most, unknown };

struct MpiRowKey {
    std::uint32_t construct = 0;
    std::uint32_t thread = 0;    // Twice the row set's number, plus 1 if that is an order of creation.
    std::uint16_t channel = 0;   // From 1, or 0.
    std::uint16_t function = 0;  // Its index in mpi_functions.
    MpiCaller caller{};
    Bytes known{};                 // Only this field and the next change.
    std::uint8_t is_estimate = 0;  // 1 if only a share of the calls is timed.
};

/// One thread's calls of one function, from one line, in one context and on one channel. Times are in ticks.
struct MpiRow {
    EntryHeader header;
    MpiRowKey key;
    Tally calls;
    Tally time;
    Tally bytes;
    Tally sure_wait;   // The part of `time` that no transfer of these bytes could have taken.
    Tally open_since;  // 0, or when a call that is under way began.
};
static_assert(sizeof(MpiRow) == entry_alignment);

/// Collectives in which all wait for all, and which have the same members, function and size. Every member numbers
/// these calls alike, and so keeps the durations of the same ones.
struct MpiChannel {
    static constexpr std::size_t most_kept = 128;
    static constexpr std::uint32_t most_channels = 1024;

    struct Kept {
        Tally number;  // From 1, or 0 while it is being replaced.
        Tally duration;
        Tally end;  // By these the report aligns the clocks of a trace's hosts.
    };

    EntryHeader header;
    std::uint64_t id = 0;  // The same on every member.
    std::uint32_t members = 0;
    std::atomic<std::uint8_t> overlapped{0};  // Threads made such calls side by side, so the numbers may not agree.
    Tally calls;
    Tally last_end;
    std::array<Kept, most_kept> kept{};
};

}  // namespace likwid_auto::core
