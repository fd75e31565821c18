// Where measuring meets the listeners. All but the last two run as bookkeeping, and only if Process::listened_to.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

namespace likwid_auto::core {

struct Audience;
struct Hearing;
struct Launch;
struct Member;
struct OpenMarker;
struct Share;
struct Site;
struct Thread;

/// What listeners want of a call. Each step costs more, and includes those before it.
enum class Interest : std::uint8_t { none, call, team, events };

/// Where a team's threads leave their parts of a call. Nobody knows the team's size beforehand, so it grows by
/// doubling, and what is there never moves.
class TeamShares {
public:
    /// Null if that thread has never left one.
    [[nodiscard]] Share* find(std::uint32_t number) const noexcept;
    /// Null if there is no memory.
    [[nodiscard]] Share* find_or_add(std::uint32_t number) noexcept;

private:
    std::array<std::atomic<Share*>, 24> blocks_{};  // Block k has 2^k.
};

/// On the starting thread, before the call's time begins.
[[nodiscard]] Interest interest_in_launch(Thread& thread, Launch& launch, const Site& site) noexcept;
/// On each thread of the team. The first has the share's cache line fetched while the thread works.
void expect_share(Launch& launch, std::uint32_t number) noexcept;
void leave_share(Launch& launch, const Member& member, bool is_call) noexcept;
/// On the starting thread, as soon as the team has joined.
void fetch_shares(const Launch& launch) noexcept;

/// These keep an ended call for tell_listeners(), or return null if nobody is to hear of it.
[[nodiscard]] Audience* keep_launch(Thread& thread, const Launch& launch, std::uint64_t duration) noexcept;
[[nodiscard]] Audience* keep_marker(Thread& thread, const OpenMarker& marker) noexcept;

/// Runs the callbacks, which are the application's code: not for bookkeeping.
void tell_listeners(Audience& audience) noexcept;
/// The same for the life of the calling thread, which is about to end, perhaps from within a callback.
void tell_of_thread_end() noexcept;

}  // namespace likwid_auto::core
