// Only a thread itself can read its counters, so of the calls that are open during a pause, only the markers of the
// thread that stopped the collection can leave it out. Inside a team even those do not: the region would then have
// more time than the marker around it.
#include "core/regions/pause.h"

#include <mutex>

#include "core/regions/teams.h"
#include "likwid-auto/likwid-auto.h"

namespace likwid_auto::core {
namespace {

/// Ends the scope's current lap, and throws it away unless it is `counted`.
void end_lap(Thread& thread, NamedScope& handle, bool counted) noexcept {
    if (handle.row == nullptr) return;
    if (counted) {
        handle.meter.lap(thread.instruments, Activity::work);
    } else {
        handle.meter.end_lap(thread.instruments, false);
    }
    if (handle.sockets != nullptr) handle.sockets->lap(counted);
}

void end_laps(Thread& thread, bool counted) noexcept {
    for (NamedScope* handle = thread.named_scopes; handle != nullptr; handle = handle->earlier)
        end_lap(thread, *handle, counted);
}

void begin_pause(Thread& thread) noexcept {
    Process& process = *thread.process;
    if (!in_team(thread)) {
        end_laps(thread, true);
        process.pausing_thread = &thread;
    }
    process.record.header().pauses.begin(clock_ns());
}

void end_pause(Thread& thread) noexcept {
    Process& process = *thread.process;
    process.record.header().pauses.end(clock_ns());
    if (process.pausing_thread.exchange(nullptr) == &thread) end_laps(thread, false);
}

int change_pauses(int step) noexcept {
    int result = LIKWID_AUTO_ERROR_UNAVAILABLE;
    with_thread([&](Thread& thread) {
        Process& process = *thread.process;
        const std::lock_guard lock(process.control_mutex);
        const int before = process.pauses;
        result = (step < 0 ? before == 0 : before == INT_MAX) ? LIKWID_AUTO_ERROR_ORDER : 0;
        if (result != 0) return;
        process.pauses = before + step;
        if (before == 0) begin_pause(thread);
        if (before + step == 0) end_pause(thread);
        if (thread.member != nullptr) return;
        thread.team_state = thread.state_outside_teams();
        thread.log_state(ticks());
    });
    return result;
}

}  // namespace

int stop_collection() noexcept { return change_pauses(1); }

int start_collection() noexcept { return change_pauses(-1); }

void end_scope_in_pause(Thread& thread, NamedScope& handle) noexcept {
    if (thread.process->pausing_thread == &thread) end_lap(thread, handle, false);
}

}  // namespace likwid_auto::core
