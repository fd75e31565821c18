// Parallel regions, in the few events that both kinds of OpenMP runtime are translated to.
#pragma once

#include <cstring>

#include "core/regions/activity.h"
#include "core/regions/ended_call.h"

namespace likwid_auto::core {

/// What a launch hands to its team. A worker that is being woken must not wait for a cache line that the starting
/// thread has just written. So each region has its own, whose first line changes only if the calls differ. The second
/// is not needed until the worker has done its work.
struct alignas(64) Fork {
    enum class Place : std::uint8_t { under_main, under_other, nested, hidden };

    struct Terms {
        const Context* context = nullptr;  // Null if collection is stopped, or the launch is hidden.
        const Process* process = nullptr;
        Launch* launch = nullptr;
        std::uint8_t group = 0;
        Place place{};
        Detail detail = Detail::none;  // A copy of the subscription's.
        bool is_measured = false;      // If not, a context serves only the samples and the regions inside.
        bool may_be_plain = false;     // See PlainPart.

        bool operator==(const Terms&) const = default;
    };

    alignas(8) std::array<std::byte, 32> hook_data{};  // First, since libgomp may read its first word.
    Terms terms;

    alignas(64) std::uint64_t start = 0;
    std::uint32_t index = 0;       // Among the calls with this group.
    std::uint8_t join_weight = 0;  // If not 0, the join is timed, and stands for this many calls.

    template <typename Data>
    void keep(const Data& data) noexcept {
        static_assert(sizeof data <= sizeof hook_data);
        if (!(kept<Data>() == data)) [[unlikely]]
            std::memcpy(hook_data.data(), &data, sizeof data);
    }

    template <typename Data>
    [[nodiscard]] Data kept() const noexcept {
        Data data;
        std::memcpy(&data, hook_data.data(), sizeof data);
        return data;
    }
};

/// One call of a parallel region. It belongs to the thread that started it, and lasts until end_launch().
struct alignas(64) Launch {
    alignas(64) std::atomic<std::uint64_t> last_arrival{0};
    // For core/regions/stretches.h.
    alignas(64) std::array<std::atomic<std::uint64_t>, 2> longest_busy{};
    alignas(64) std::array<std::atomic<const Construct*>, 128> stretches{};

    alignas(64) Fork* fork = nullptr;
    LaunchSlot* slot = nullptr;  // Null unless it is measured or excluded.
    Member* primary = nullptr;
    bool in_measured_team = false;  // A team around it is measured, and has two or more threads.
    bool is_outermost = false;      // Its own team is the outermost of that sort.
    bool is_logged = false;         // The log has its start.
    bool site_knows = false;        // Site::calls has been told of it.
    ConstructPlace first_construct;
    SocketMeter* sockets = nullptr;
    Launch* outer = nullptr;
    Launch* inner = nullptr;  // Kept for reuse.
    Subscription subscription;

    Fork spare_fork;  // For a call that cannot have one of its region's.
    alignas(64) TeamParts parts;
};

/// A call, or a thread's part between two barriers, that is longer than this can afford a cache miss for each thread.
inline constexpr std::uint64_t long_call_us = 20;

struct LaunchRequest {
    const void* code = nullptr;       // The outlined function, if known.
    const void* call_site = nullptr;  // The return address; it identifies the region where `code` is not known.
    const char* location = nullptr;   // Clang's ";file;function;line;column;;".
    enum class Kind : std::uint8_t {
        user,
        league,    // A `teams` construct.
        plumbing,  // A level that the runtime adds: neither measured nor pinned.
    } kind = Kind::user;
    /// What a combined construct, such as `parallel sections`, begins with. A stretch stands for unknown.
    ConstructKind construct = ConstructKind::stretch;
    Schedule schedule = Schedule::unknown;
};

/// On the thread that starts a team. If this returns null, skip the other calls but for end_launch().
[[nodiscard]] Fork* begin_launch(const LaunchRequest& request) noexcept;
/// On each thread of the team, before it runs the region's code.
void enter_team(const Fork& fork, std::uint32_t number, std::uint32_t team_size) noexcept;
/// On each thread of the team, when it reaches the closing barrier. The launch may be over once that opens.
void arrive() noexcept;
/// On the starting thread, after the team has joined.
void end_launch() noexcept;

/// For current_fork().
[[nodiscard]] const Fork* fork_unless_arrived(const Member& member) noexcept;

/// The fork whose code the calling thread is running, if it has not yet arrived.
[[nodiscard]] inline const Fork* current_fork() noexcept {
    const Thread* thread = known_thread();
    if (thread == nullptr) return nullptr;
    if (thread->plain.stage != PlainPart::Stage::none)
        return thread->plain.stage == PlainPart::Stage::working ? thread->plain.fork : nullptr;
    return thread->member == nullptr ? nullptr : fork_unless_arrived(*thread->member);
}

/// Whether the thread is running a team's code.
[[nodiscard]] bool in_team(const Thread& thread) noexcept;
/// The thread is ending, perhaps in the middle of a region.
void abandon_teams(Thread& thread) noexcept;

}  // namespace likwid_auto::core
