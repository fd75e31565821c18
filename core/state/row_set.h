// The rows of one thread number. A RowSet has one owner at a time and outlives its threads, so that a runtime
// that keeps making new threads does not keep making new rows.
#pragma once

#include "core/counters/governor.h"
#include "core/record/activity_clock.h"
#include "core/state/mpi_state.h"
#include "core/state/trace_writer.h"

namespace likwid_auto::core {

class SocketMeter;
struct LaunchSlot;
struct Tag;

struct ConstructSlot {
    SiteTiming timing;            // Of a lock's waits, or of a task's pieces of work.
    ConstructRow* row = nullptr;  // Null for a stretch, which has a row for each team size.
    const Construct* construct = nullptr;
    SiteTiming idle_timing;  // Of a task's waits for other tasks.

    [[nodiscard]] SiteTiming& timing_of(Activity activity) noexcept {
        return activity == Activity::barrier || activity == Activity::closing ? idle_timing : timing;
    }
};

/// What a team's member keeps from one thinned lap in a region to the next.
struct ThinningState {
    TimeGovernor governor;
    std::uint64_t unlogged = 0;  // The flags of a LoggedState that the laps need.
    ConstructSlot own_code;      // See ThinnedLap. It has no row.
};

/// A row, and what its writer keeps between calls.
struct RowSlot {
    ThreadRow* row = nullptr;
    const Context* context = nullptr;
    LaunchRow* launch_row = nullptr;  // Only a team's primary thread has one.
    LifeRow* life_row = nullptr;      // Only a thread's life has one.
    RowSlot* next_of_tag = nullptr;
    Governor governor;
    std::uint8_t group = 0;
    bool listed_under_tag = false;

    // The rest is for a member of a team.
    std::uint64_t logged_state = 0;  // The LoggedState and the ClockState of its work, if the team is outermost.
    ClockState clock_state;
    ThinningState* thinning = nullptr;  // Made at its first wait or task.
};

struct RowSet {
    std::uint32_t number = 0;
    bool by_creation = false;  // See RowKey.
    RowSet* next_free = nullptr;
    RowSet* made_before = nullptr;
    std::atomic<const Tag*> latest_tag{nullptr};  // Other threads may follow this list.
    const ThreadRow* last_marker = nullptr;       // The row of the marker call that ended last.
    TraceWriter trace;

    Table<RowSlot> rows;
    Table<LaunchSlot> launches;
    Table<Tag> tags;
    Table<const Context> tag_contexts;
    Table<SocketMeter> socket_meters;
    Table<ConstructSlot> constructs;   // By place and context.
    Table<ConstructRow> stretch_rows;  // By construct, thread number and team size.
    Table<MpiSlot> mpi_slots;
};

/// Not thread-safe: hold Process::threads_mutex.
class RowSetPool {
public:
    /// The first so many threads have rows of their own. Later ones add to those of a thread that has ended.
    static constexpr std::uint32_t threads_with_own_rows = 1024;

    /// These return null if there is no memory.
    [[nodiscard]] RowSet* for_team_member(std::uint32_t number) noexcept;
    [[nodiscard]] RowSet* for_user_thread() noexcept;
    /// For a runtime's thread in a nested team, or in one that the main thread did not start.
    [[nodiscard]] RowSet* for_runtime_thread() noexcept;
    void release(RowSet* row_set, bool of_runtime_thread) noexcept;
    /// The start of the list of all that were made.
    [[nodiscard]] const RowSet* latest() const noexcept { return latest_; }

private:
    [[nodiscard]] RowSet* make(std::uint32_t number, bool by_creation) noexcept;
    [[nodiscard]] RowSet** free_list_of_member(std::uint32_t number) noexcept;
    [[nodiscard]] RowSet* next_by_creation() noexcept;

    Table<RowSet*> free_by_number_;
    RowSet* free_of_users_ = nullptr;
    RowSet* free_of_runtimes_ = nullptr;
    RowSet* latest_ = nullptr;
    std::uint32_t created_ = 0;
};

}  // namespace likwid_auto::core
