// Only a thread itself can read its counters, so of the calls that are open during a pause, only the markers of the
// thread that stopped the collection can leave it out. Inside a team even those do not: the region would then have
// more time than the marker around it.
#include "core/regions/pause.h"

#include <mutex>

#include "core/regions/teams.h"
#include "likwid-auto/likwid-auto.h"

namespace likwid_auto::core {
namespace {

void end_stretch(Thread& thread, OpenMarker& marker, bool counted) noexcept {
    if (marker.row == nullptr) return;
    marker.meter.lap(thread.instruments, counted ? Activity::work : Activity::lock);
    marker.meter.totals().lock = 0;
    if (marker.sockets != nullptr) marker.sockets->lap(counted);
}

void end_stretches(Thread& thread, bool counted) noexcept {
    for (OpenMarker* marker = thread.open_markers; marker != nullptr; marker = marker->next)
        end_stretch(thread, *marker, counted);
}

void begin_pause(Thread& thread) noexcept {
    Process& process = *thread.process;
    if (!in_team(thread)) {
        end_stretches(thread, true);
        process.pausing_thread = &thread;
    }
    process.record.header().pauses.begin(clock_ns());
}

void end_pause(Thread& thread) noexcept {
    Process& process = *thread.process;
    process.record.header().pauses.end(clock_ns());
    if (process.pausing_thread.exchange(nullptr) == &thread) end_stretches(thread, false);
}

int change_pauses(int step) noexcept {
    int result = LIKWID_AUTO_ERROR_UNAVAILABLE;
    with_thread([&](Thread& thread) {
        Process& process = *thread.process;
        const std::lock_guard lock(process.live_mutex);
        const int before = process.pauses;
        result = (step < 0 ? before == 0 : before == INT_MAX) ? LIKWID_AUTO_ERROR_ORDER : 0;
        if (result != 0) return;
        process.pauses = before + step;
        if (before == 0) begin_pause(thread);
        if (before + step == 0) end_pause(thread);
    });
    return result;
}

}  // namespace

int stop_collection() noexcept { return change_pauses(1); }

int start_collection() noexcept { return change_pauses(-1); }

void end_marker_in_pause(Thread& thread, OpenMarker& marker) noexcept {
    if (thread.process->pausing_thread == &thread) end_stretch(thread, marker, false);
}

}  // namespace likwid_auto::core
