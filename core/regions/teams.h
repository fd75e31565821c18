// Parallel regions, in the few events that both kinds of OpenMP runtime are translated to.
#pragma once

#include <cstring>

#include "core/regions/activity.h"
#include "core/regions/ended_call.h"

namespace likwid_auto::core {

/// One call of a parallel region. It belongs to the thread that started it, and lasts until end_launch().
struct alignas(64) Launch {
    // What the team reads shares one cache line.
    alignas(8) std::array<std::byte, 32> hook_data{};  // First, since libgomp may read its first word.
    const Context* context = nullptr;                  // Null if this call is not measured.
    std::uint64_t start = 0;
    const Process* process = nullptr;
    std::uint32_t index = 0;  // Among the calls with this group.
    std::uint8_t group = 0;
    std::uint8_t join_weight = 0;  // If not 0, the join is timed, and stands for this many calls.
    enum class Place : std::uint8_t { under_main, under_other, nested, hidden } place{};
    Detail detail = Detail::none;  // A copy of the subscription's, for the team.

    alignas(64) std::atomic<std::uint64_t> last_arrival{0};
    // For core/regions/stretches.h. Stretches take turns at the two places.
    alignas(64) std::array<std::atomic<std::uint64_t>, 2> longest_busy{};
    alignas(64) std::array<std::atomic<const Construct*>, 2> stretches{};

    alignas(64) LaunchSlot* slot = nullptr;
    Member* primary = nullptr;
    bool in_measured_team = false;  // A team around it is measured, and has two or more threads.
    bool is_outermost = false;      // Its own team is the outermost of that sort.
    ConstructPlace first_construct;
    SocketMeter* sockets = nullptr;
    Launch* outer = nullptr;
    Launch* inner = nullptr;  // Kept for reuse.
    Subscription subscription;

    alignas(64) TeamParts parts;

    template <typename Data>
    void keep(const Data& data) noexcept {
        static_assert(sizeof data <= sizeof hook_data);
        std::memcpy(hook_data.data(), &data, sizeof data);
    }

    template <typename Data>
    [[nodiscard]] Data kept() const noexcept {
        Data data;
        std::memcpy(&data, hook_data.data(), sizeof data);
        return data;
    }
};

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
[[nodiscard]] Launch* begin_launch(const LaunchRequest& request) noexcept;
/// On each thread of the team, before it runs the region's code.
void enter_team(Launch& launch, std::uint32_t number, std::uint32_t team_size) noexcept;
/// On each thread of the team, when it reaches the closing barrier. The launch may be gone once that opens.
void arrive() noexcept;
/// On the starting thread, after the team has joined.
void end_launch() noexcept;

/// The launch whose code the calling thread is running, if it has not yet arrived.
[[nodiscard]] const Launch* current_launch() noexcept;

/// For a worker that is being woken. Its next Launch most likely has the address of its last one, and another CPU has
/// just written to it.
void prefetch_next_launch() noexcept;

/// Whether the thread is running a team's code.
[[nodiscard]] bool in_team(const Thread& thread) noexcept;
/// The thread is ending, perhaps in the middle of a region.
void abandon_teams(Thread& thread) noexcept;

}  // namespace likwid_auto::core
