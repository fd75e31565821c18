// The state between perfmon_init and perfmon_finalize.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>

#include "api/entry.h"
#include "api/event_set.h"
#include "profile/marker_file.h"

namespace likwid_auto::api {

struct Session {
    enum class State : std::uint8_t { idle, set_up, running };

    explicit Session(std::vector<int> measured);

    /// Returns group `id`, or the active group if `id` is negative. Null if there is no such group.
    [[nodiscard]] EventSet* group(int id);
    [[nodiscard]] int active_id() const;

    std::vector<int> cpus;
    profile::Machine machine;
    std::deque<EventSet> groups;  // A deque, because callers keep pointers to the groups' strings.
    int active = -1;
    State state = State::idle;
    bool from_markers = false;  // Made implicitly for the markers, as LIKWID's likwid_markerInit calls perfmon_init.
    std::vector<profile::MarkerRegion> regions;
    /// By group, where the marker file's columns are not the group's own, as in a file of the first release.
    std::map<std::size_t, profile::Group> file_groups;
};

/// Returns the session, or null before perfmon_init. If the program uses markers, a session with the markers' CPUs and
/// groups is made on demand.
[[nodiscard]] Session* current_session();

/// The user's settings, with the folder that config_setGroupPath has given.
[[nodiscard]] config::Settings current_settings();

/// Runs `body` on the session, under the lock. Returns `on_failure` if there is no session.
template <typename Result>
Result with_session(Result on_failure, const auto& body) noexcept {
    return guarded(on_failure, [&]() -> Result {
        Session* session = current_session();
        return session != nullptr ? body(*session) : on_failure;
    });
}

}  // namespace likwid_auto::api
