// The record: the shared memory that the application writes and its collector reads. It is scratch, never stored.
// A Header is followed by entries, which are only ever appended. Entries of one type are numbered from 1, in order.
#pragma once

#include <array>
#include <atomic>
#include <climits>
#include <cstdint>
#include <string_view>

#include "core/base/clock.h"
#include "core/model/region_kinds.h"
#include "core/record/activity_clock.h"
#include "core/record/concurrency.h"
#include "core/record/construct_entries.h"
#include "core/record/gpu_entries.h"
#include "core/record/mpi_entries.h"
#include "core/record/plan.h"
#include "core/record/pulse.h"
#include "core/record/row.h"
#include "core/record/trace_ring.h"

namespace likwid_auto::core {

inline constexpr std::size_t max_tag_bytes = std::size_t{64} << 10;
inline constexpr std::size_t max_callers = 8;
inline constexpr int collector_record_fd = 3;  // Where the collector finds the record.
inline constexpr const char* record_name = "likwid-auto-record";
inline constexpr const char* application_preload_variable = "LIKWID_AUTO_APPLICATION_PRELOAD";

using Path = std::array<char, PATH_MAX>;

/// Facts about the application, which it writes before the collector starts.
struct ProcessInfo {
    std::int32_t pid = 0;
    std::int32_t pid_in_proc = 0;  // See core/base/process_status.h.
    bool ticks_from_cpu = false;
    bool launcher_command = false;  // See run_pid_variable.
    Runtimes runtimes;
    std::uint64_t start_ns = 0;       // On the monotonic clock.
    std::uint64_t cpu_before_ns = 0;  // What the process had used by then, as before an exec.
    /// The id of the run, which a forked child inherits since its ancestors may have ended. If it is 0, the collector
    /// works it out from the ancestors.
    std::uint64_t run = 0;
    ClockAnchor anchor;
    CpuMask allowed;
    Path directory{};   // The working directory at the start.
    Path executable{};  // Only the process itself may read this from /proc once it has changed its user.
};

/// How far the application has got. `executing` is just before exec, `quitting` just before _exit, `exiting` before the
/// exit handlers, and `exited` after them.
enum class Stage : std::uint32_t { running, executing, quitting, exiting, exited };

/// Names that listeners need and only the collector knows. Mailbox::subject says whose: a site's number, or `group *
/// max_events + event`. The last two need no answer: the application only waits until the collector has taken note.
enum class Question : std::uint32_t { none, site_names, event_names, changed_user, entering_sandbox };

/// Fields with a zero byte between them: a site's name, function and place, or an event's name and help.
struct Answer {
    std::uint32_t bytes = 0;
    std::array<char, 4092> text{};
};

/// The application raises `requested`, rings `doorbell`, and waits until `served` has caught up.
/// Request 1 is for the plan, and each later one for an answer or else for writing the files.
struct Mailbox {
    std::atomic<std::uint32_t> doorbell{0};
    std::atomic<std::uint32_t> sampler_doorbell{0};  // A thread has started, or its log is filling up.
    std::atomic<std::uint32_t> trace_doorbell{0};    // A thread's trace is filling up, or it wants the pulse.
    std::atomic<std::uint32_t> requested{1};
    std::atomic<std::uint32_t> served{0};
    std::atomic<std::uint32_t> heartbeat{0};  // Rises while the collector is busy and not stopped.
    std::atomic<std::int32_t> collector_pid{0};
    std::atomic<std::int32_t> hidden_parent_pid{0};  // See core/link/collector_spawn.cpp. 0: none.
    std::atomic<Stage> stage{Stage::running};
    Path snapshot_path{};           // If not empty, the request is for a copy here.
    bool snapshot_of_gpus = false;  // The copy is of the GPU marker file.
    Question question = Question::none;
    std::uint32_t subject = 0;

    // The reply.
    std::int32_t error = 0;  // An errno value.
    bool refuse_to_run = false;
    bool quiet = false;  // The launcher will report.
    std::uint64_t run = 0;
    std::array<char, 16384> message{};  // Whole lines, for the application's stderr.
    std::atomic<std::uint32_t> output_known{0};
    Path output_path{};
    Answer answer;
};

/// For how long the program has had collection stopped, on the monotonic clock.
class PauseClock {
public:
    void begin(std::uint64_t now_ns) noexcept { state_ = (state_ - 2 * now_ns) | 1; }
    void end(std::uint64_t now_ns) noexcept { state_ = state_ - 1 + 2 * now_ns; }
    [[nodiscard]] std::uint64_t total_ns(std::uint64_t now_ns) const noexcept {
        const std::uint64_t state = state_;
        return (state + (state & 1) * 2 * now_ns) / 2;
    }

private:
    /// 2 * (the sum of the end times - the sum of the start times), plus 1 during a pause. It is one word, so that a
    /// reader never sees half a change.
    std::atomic<std::uint64_t> state_{0};
};

/// What the whole process has used, as of its exit. All are 0 before that.
struct ProcessUsage {
    Tally cpu_ns;
    Tally system_ns;
    Tally page_faults;
    Tally peak_bytes;
};

struct alignas(entry_alignment) Header {
    /// Changes with the sizes of the structures, so that a collector of another build refuses the record.
    static constexpr std::uint64_t this_layout =
        0x4C41'0006'0000'0000 + sizeof(Plan) + sizeof(Mailbox) + sizeof(ThreadRow);

    std::uint64_t layout = this_layout;
    std::atomic<std::uint64_t> used_bytes{0};  // The end of the last whole entry.
    ProcessInfo info;
    Mailbox mailbox;
    PauseClock pauses;
    std::atomic<std::uint8_t> refused_markers{0};  // 1 once a Start has come in the middle of our bookkeeping.
    Tally start_up;                                // The ticks for which the program waited until we were ready.
    // For the estimate of our own cost, in ticks: see Costs, and the time that starting and ending threads took us.
    Tally change_cost;
    std::atomic<std::uint64_t> thread_cost{0};
    ProcessUsage usage;
    // The outermost team of two or more threads that ended last, by its context, and when.
    alignas(entry_alignment) Tally last_team;
    Tally last_team_ended;
    Concurrency concurrency;
    alignas(entry_alignment) MpiProcess mpi;
    Pulse pulse;
};

/// The collector puts the plan between the header and the entries.
inline constexpr std::size_t plan_offset = sizeof(Header);
inline constexpr std::size_t first_entry_offset = (plan_offset + sizeof(Plan) + 0xFFFF) & ~std::size_t{0xFFFF};

/// Followed by its path.
struct ModuleEntry {
    EntryHeader header;
    std::uint32_t text_bytes = 0;
    std::uint32_t build_id_bytes = 0;
    std::array<std::uint8_t, 32> build_id{};
    std::uint64_t start_address = 0;
};

/// Followed by a tag, or by the source location that Clang gave a parallel region.
struct SiteEntry {
    EntryHeader header;
    std::uint32_t text_bytes = 0;
    RegionKind kind{};
    std::uint8_t is_league = 0;       // A `teams` construct.
    std::uint8_t is_excluded = 0;     // The collector sets it once it knows that the settings leave the site out.
    std::uint32_t kernel = 0;         // For a parallel region: the site of the kernel that it carries out, or 0.
    CodeAddress code;                 // The outlined function or start routine, if known.
    std::uint32_t split_callers = 0;  // How many callers after the first are part of its identity.
    /// Return addresses, innermost first. The first is normally in the function that holds the pragma.
    std::array<CodeAddress, max_callers + 1> callers{};
};

/// A site under one parent.
struct ContextEntry {
    EntryHeader header;
    std::uint32_t site = 0;
    std::uint32_t parent = 0;  // 0: none.
    std::uint8_t in_team = 0;
    std::uint8_t recursive = 0;
};

/// Followed by its text.
struct NoteEntry {
    EntryHeader header;
    std::uint32_t text_bytes = 0;
};

/// The text after an entry of `bytes` bytes. It never reaches past the entry, even if `text_bytes` was overwritten.
template <typename Entry>
[[nodiscard]] std::string_view text_after(const Entry& entry, std::size_t bytes) noexcept {
    return {reinterpret_cast<const char*>(&entry + 1), std::min<std::size_t>(entry.text_bytes, bytes - sizeof entry)};
}

/// The header of the entry at `offset`, if it is of a known type and lies within `end`; otherwise one of 0 bytes.
[[nodiscard]] inline EntryHeader entry_at(const char* record, std::size_t offset, std::size_t end) noexcept {
    if (offset > end || end - offset < entry_alignment) return {};
    const EntryHeader header = *reinterpret_cast<const EntryHeader*>(record + offset);
    const auto smallest = [&]() -> std::size_t {
        switch (header.type) {
            case EntryType::module: return sizeof(ModuleEntry);
            case EntryType::site: return sizeof(SiteEntry);
            case EntryType::context: return sizeof(ContextEntry);
            case EntryType::note: return sizeof(NoteEntry);
            case EntryType::thread_row: return sizeof(ThreadRow);
            case EntryType::launch_row:
            case EntryType::socket_row: return sizeof(LaunchRow);
            case EntryType::gpu_text: return sizeof(GpuTextEntry);
            case EntryType::gpu_row: return sizeof(GpuRow);
            case EntryType::construct: return sizeof(ConstructEntry);
            case EntryType::construct_row: return sizeof(ConstructRow);
            case EntryType::life_row: return sizeof(LifeRow);
            case EntryType::thread_log: return sizeof(ThreadLog) + ThreadLog::ring_bytes;
            case EntryType::early_samples: return sizeof(EarlySamplesEntry);
            case EntryType::mpi_row: return sizeof(MpiRow);
            case EntryType::mpi_channel: return sizeof(MpiChannel);
            case EntryType::activity_clock: return sizeof(ActivityClock);
            case EntryType::trace_ring: return sizeof(TraceRing) + TraceRing::small_capacity * sizeof(LogEntry);
        }
        return SIZE_MAX;
    };
    const bool sound =
        header.bytes >= smallest() && header.bytes % entry_alignment == 0 && header.bytes <= end - offset;
    return sound ? header : EntryHeader{};
}

}  // namespace likwid_auto::core
