// LIKWID's GPU marker functions, for C under both of their names, and for Fortran.
#include "core/session/gpu_markers.h"

#include "core/base/export.h"
#include "preload/likwid/tags.h"

#pragma GCC visibility push(default)
#include "likwid-auto/likwid-nvmarker.h"
#pragma GCC visibility pop

// Each defines one call under its three names.
#define LIKWID_AUTO_GPU_CALL(name, fortran_name, function)                 \
    LIKWID_AUTO_EXPORT void nvmon_marker##name() { core::function(); }     \
    LIKWID_AUTO_EXPORT void likwid_gpuMarker##name() { core::function(); } \
    LIKWID_AUTO_EXPORT void likwid_nvmarker##fortran_name##_() { core::function(); }

#define LIKWID_AUTO_GPU_TEXT_CALL(name, fortran_name, function)                                              \
    LIKWID_AUTO_EXPORT int nvmon_marker##name(const char* text) { return core::function(c_text(text)); }     \
    LIKWID_AUTO_EXPORT int likwid_gpuMarker##name(const char* text) { return core::function(c_text(text)); } \
    LIKWID_AUTO_EXPORT void likwid_nvmarker##fortran_name##_(const char* text, int size) {                   \
        core::function(fortran_text(text, size));                                                            \
    }

namespace likwid_auto::preload {

extern "C" {

LIKWID_AUTO_GPU_CALL(Init, init, init_gpu_markers)
LIKWID_AUTO_GPU_CALL(ThreadInit, threadinit, init_gpu_markers)
LIKWID_AUTO_GPU_CALL(NextGroup, nextgroup, next_gpu_marker_group)
LIKWID_AUTO_GPU_CALL(Close, close, close_gpu_markers)
LIKWID_AUTO_GPU_TEXT_CALL(RegisterRegion, registerregion, register_gpu_marker)
LIKWID_AUTO_GPU_TEXT_CALL(StartRegion, startregion, start_gpu_marker)
LIKWID_AUTO_GPU_TEXT_CALL(StopRegion, stopregion, stop_gpu_marker)
LIKWID_AUTO_GPU_TEXT_CALL(ResetRegion, resetregion, reset_gpu_marker)
LIKWID_AUTO_GPU_TEXT_CALL(WriteFile, writefile, write_gpu_marker_file)

LIKWID_AUTO_EXPORT void nvmon_markerGetRegion(const char* tag, int* gpu_count, int* event_count, double** events,
                                              double* seconds, int* calls) {
    core::read_gpu_marker(c_text(tag), {gpu_count, event_count, events, seconds, calls});
}

LIKWID_AUTO_EXPORT void likwid_gpuMarkerGetRegion(const char* tag, int* gpu_count, int* event_count, double** events,
                                                  double* seconds, int* calls) {
    core::read_gpu_marker(c_text(tag), {gpu_count, event_count, events, seconds, calls});
}

}  // extern "C"

}  // namespace likwid_auto::preload
