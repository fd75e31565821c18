// LIKWID's marker and pin functions, for C and Fortran.
#include "core/markers/markers.h"

#include <sched.h>

#include <algorithm>
#include <climits>

#include "core/base/export.h"
#include "core/regions/pinning.h"
#include "core/session/marker_totals.h"
#include "preload/likwid/tags.h"

#pragma GCC visibility push(default)
#include "core/base/guard.h"
#include "core/session/results.h"
#include "likwid-auto/likwid-marker.h"
#pragma GCC visibility pop

namespace likwid_auto::preload {
namespace {

void get_region(std::string_view tag, int* event_count, double* events, double* seconds, int* calls) {
    const bool has_room = event_count != nullptr && events != nullptr && *event_count > 0;
    const core::MarkerTotals totals =
        core::read_marker(tag, {events, has_room ? static_cast<std::size_t>(*event_count) : 0});
    if (event_count != nullptr) *event_count = static_cast<int>(totals.event_count);
    if (seconds != nullptr) *seconds = totals.seconds;
    if (calls != nullptr) *calls = static_cast<int>(std::min<std::uint64_t>(totals.calls, INT_MAX));
}

int pin(int cpu) {
    bool pinned = false;
    core::bookkeep([&] { pinned = core::pin_for_application(cpu); });
    return pinned ? 1 : 0;
}

}  // namespace

extern "C" {

LIKWID_AUTO_EXPORT void likwid_markerInit() { core::init_markers(); }
LIKWID_AUTO_EXPORT void likwid_markerThreadInit() { core::init_markers(); }
LIKWID_AUTO_EXPORT void likwid_markerNextGroup() { core::next_marker_group(); }
LIKWID_AUTO_EXPORT void likwid_markerClose() { core::close_markers(); }
LIKWID_AUTO_EXPORT int likwid_markerRegisterRegion(const char* tag) { return core::register_marker(c_text(tag)); }
LIKWID_AUTO_EXPORT int likwid_markerStartRegion(const char* tag) { return core::start_marker(c_text(tag)); }
LIKWID_AUTO_EXPORT int likwid_markerStopRegion(const char* tag) { return core::stop_marker(c_text(tag)); }
LIKWID_AUTO_EXPORT int likwid_markerResetRegion(const char* tag) { return core::reset_marker(c_text(tag)); }
LIKWID_AUTO_EXPORT int likwid_markerWriteFile(const char* path) { return core::write_marker_file(c_text(path)); }

LIKWID_AUTO_EXPORT void likwid_markerGetRegion(const char* tag, int* event_count, double* events, double* seconds,
                                               int* calls) {
    get_region(c_text(tag), event_count, events, seconds, calls);
}

LIKWID_AUTO_EXPORT int likwid_pinProcess(int cpu) { return pin(cpu); }
LIKWID_AUTO_EXPORT int likwid_pinThread(int cpu) { return pin(cpu); }
LIKWID_AUTO_EXPORT int likwid_getProcessorId() { return sched_getcpu(); }

LIKWID_AUTO_EXPORT void likwid_markerinit_() { core::init_markers(); }
LIKWID_AUTO_EXPORT void likwid_markerthreadinit_() { core::init_markers(); }
LIKWID_AUTO_EXPORT void likwid_markernextgroup_() { core::next_marker_group(); }
LIKWID_AUTO_EXPORT void likwid_markerclose_() { core::close_markers(); }
LIKWID_AUTO_EXPORT void likwid_markerregisterregion_(const char* tag, int size) {
    core::register_marker(fortran_text(tag, size));
}
LIKWID_AUTO_EXPORT void likwid_markerstartregion_(const char* tag, int size) {
    core::start_marker(fortran_text(tag, size));
}
LIKWID_AUTO_EXPORT void likwid_markerstopregion_(const char* tag, int size) {
    core::stop_marker(fortran_text(tag, size));
}
LIKWID_AUTO_EXPORT void likwid_markerresetregion_(const char* tag, int size) {
    core::reset_marker(fortran_text(tag, size));
}
LIKWID_AUTO_EXPORT void likwid_markerwritefile_(const char* path, int size) {
    core::write_marker_file(fortran_text(path, size));
}

LIKWID_AUTO_EXPORT void likwid_markergetregion_(const char* tag, int* event_count, double* events, double* seconds,
                                                int* calls, int size) {
    get_region(fortran_text(tag, size), event_count, events, seconds, calls);
}

}  // extern "C"

}  // namespace likwid_auto::preload
