// The state of a process that is being measured. It is made at the first region, thread or marker, and never
// destroyed, since hooks may run until the very end. A forked child starts without one.
#pragma once

#include <atomic>
#include <initializer_list>

#include "core/counters/meter.h"
#include "core/counters/socket_counters.h"
#include "core/link/collector_link.h"
#include "core/link/startup.h"
#include "core/state/registry.h"
#include "core/state/row_set.h"

namespace likwid_auto::core {

class CallConsumer;
class GpuPlugin;
struct ThreadCreation;
struct Rescue;
struct Thread;

/// Each kind is printed and noted once.
enum class Warning : std::uint8_t {
    no_room,
    no_room_for_constructs,
    no_room_for_logs,
    no_room_for_traces,
    no_room_for_mpi,
    counters_lost,
    sandboxed,
    pinning_failed,
    no_collector,
    no_ompt,
    sanitized_threads,
    too_many_task_functions,
    doacross_too_deep,
    bad_tag,
    started_twice,
    stopped_unstarted,
    switched_while_open,
    too_many_ranges,
    range_ended_elsewhere,
};

struct Process {
    RecordWriter record;
    Registry registry{record};
    CollectorLink collector;
    SocketCounters sockets;
    ClockAnchor anchor;
    pid_t pid = 0;
    std::uint64_t run = 0;
    bool quiet = false;
    bool launcher_command = false;
    bool markers_rotate = false;
    bool markers_may_be_skipped = false;  // Those that the settings leave out.
    bool may_thin = false;                // See core/regions/thinning.h.
    Costs costs;
    std::uint64_t ticks_per_microsecond = 0;
    const Context* program = nullptr;
    ThreadUsage main_usage;               // What the main thread had used when measuring began.
    std::uint64_t main_preempted_ns = 0;  // And how long it had waited for a CPU.
    std::array<SocketMeter*, max_groups> program_sockets{};

    alignas(64) std::atomic<int> pauses{0};  // Calls that start while this is above 0 are not measured.
    std::atomic<bool> calls_wanted{false};   // The consumer may want to know of ended calls.
    std::atomic<std::uint8_t> marker_group{0};
    std::atomic<bool> groups_switched_by_hand{false};
    std::atomic<bool> has_regions{false};
    std::atomic<bool> markers_initialised{false};
    std::atomic<bool> has_changed_user{false};
    std::atomic<bool> exiting{false};
    std::atomic<bool> finished{false};

    alignas(64) std::atomic<const Context*> last_team{nullptr};  // See Header::last_team.

    // For core/session/endings.h.
    alignas(64) std::atomic<int> program_threads{0};  // Those that are starting or alive, and not an OpenMP runtime's.
    std::atomic<std::uint32_t> measured_threads{0};   // All that have a Thread.
    std::atomic<bool> has_unseen_threads{false};
    std::atomic<std::uint64_t> written_at_exit_ns{0};  // When the files were written ahead of the destructors, if so.

    alignas(64) Mutex threads_mutex;  // Guards the rest of this paragraph, and the recording of a life.
    Thread* created_threads = nullptr;
    Thread* free_threads = nullptr;
    ThreadCreation* free_creations = nullptr;
    RowSetPool row_sets;
    std::uint64_t user_threads_created = 0;
    std::uint64_t user_threads_pinned = 0;

    std::atomic<std::uint32_t> logs_made{0};         // For core/state/log_writer.h.
    std::atomic<std::uint32_t> trace_rings_made{0};  // For core/state/trace_writer.h.

    MpiProcessState mpi;

    std::atomic<std::uint32_t> warnings_given{0};
    Mutex rescue_mutex;
    Rescue* rescue = nullptr;

    Mutex gpu_mutex;
    std::atomic<bool> gpus_tried{false};
    GpuPlugin* gpus = nullptr;  // Null before the first GPU marker, and where GPUs cannot be measured.

    Mutex control_mutex;  // Guards rare steps: making the consumer or an MPI channel, growing a team's parts, and
                          // pausing.
    std::atomic<CallConsumer*> consumer{nullptr};
    std::atomic<const Thread*> pausing_thread{nullptr};  // The thread whose open markers leave the pause out.

    /// Our own copy. The application could overwrite the one in the record, and we must not act on that.
    Plan plan;

    /// Prints a message and keeps it for the profile.
    void tell(std::initializer_list<std::string_view> parts) noexcept;
    /// The same, unless one of its kind was given before.
    void warn(Warning kind, std::initializer_list<std::string_view> parts) noexcept;
    /// Only keeps it for the profile, and only the first of its kind.
    void note(Warning kind, std::string_view text) noexcept;
    [[nodiscard]] bool has_warned(Warning kind) const noexcept {
        return (warnings_given.load(std::memory_order_relaxed) >> static_cast<unsigned>(kind) & 1) != 0;
    }
    void report_no_room() noexcept;
    /// Before the filter, this prints the message, which cannot be done afterwards. After it, it adds the note.
    void report_sandbox() noexcept;
    /// Registry::context(), which also wakes the collector to name a new site, and warns if there is no room.
    [[nodiscard]] const Context* context(Site* site, const Context* parent, bool in_team) noexcept;

private:
    [[nodiscard]] bool first_of_its_kind(Warning kind) noexcept;
};

/// Points into a page that the kernel clears in a child, even one made by a raw fork that runs no handlers.
inline constinit std::atomic<Process*> no_process{nullptr};
inline constinit std::atomic<std::atomic<Process*>*> process_location{&no_process};

[[nodiscard]] inline Process* running_process() noexcept {
    return process_location.load(std::memory_order_acquire)->load(std::memory_order_acquire);
}

}  // namespace likwid_auto::core
