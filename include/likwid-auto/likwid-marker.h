/* Marker calls with LIKWID's names and signatures. Link with -llikwid_auto, and define LIKWID_PERFMON to turn the
 * macros on. See docs/markers.md. */
#ifndef LIKWID_AUTO_LIKWID_MARKER_H
#define LIKWID_AUTO_LIKWID_MARKER_H

#include "likwid-nvmarker.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Both are optional: measuring begins with the first marker, and each thread is set up automatically. */
void likwid_markerInit(void);
void likwid_markerThreadInit(void);
/* Makes the next event group the active one, for all threads. */
void likwid_markerNextGroup(void);
/* Writes the results now. They are written at exit in any case. */
void likwid_markerClose(void);

/* These return 0, or -EFAULT for a null tag or a call out of order. */
int likwid_markerRegisterRegion(const char* tag);
int likwid_markerStartRegion(const char* tag);
int likwid_markerStopRegion(const char* tag);
int likwid_markerResetRegion(const char* tag);

/* The calling thread's totals in the active group. `*event_count` is the capacity of `events` on entry, and the
 * number of values written on return. An event that was not counted is NaN. Any pointer may be null. */
void likwid_markerGetRegion(const char* tag, int* event_count, double* events, double* seconds, int* calls);
/* Writes a copy of the results so far. Returns 0, -EFAULT if there are none, or -errno. */
int likwid_markerWriteFile(const char* path);

/* Both pin the calling thread, and return 1 on success and 0 on failure. */
int likwid_pinProcess(int cpu);
int likwid_pinThread(int cpu);
int likwid_getProcessorId(void);

#ifdef __cplusplus
}
#endif

#ifdef LIKWID_PERFMON
#define LIKWID_AUTO_IF_PERFMON(call) call
#else
#define LIKWID_AUTO_IF_PERFMON(call)
#endif

#define LIKWID_MARKER_INIT LIKWID_AUTO_IF_PERFMON(likwid_markerInit())
#define LIKWID_MARKER_THREADINIT LIKWID_AUTO_IF_PERFMON(likwid_markerThreadInit())
#define LIKWID_MARKER_SWITCH LIKWID_AUTO_IF_PERFMON(likwid_markerNextGroup())
#define LIKWID_MARKER_CLOSE LIKWID_AUTO_IF_PERFMON(likwid_markerClose())
#define LIKWID_MARKER_REGISTER(tag) LIKWID_AUTO_IF_PERFMON(likwid_markerRegisterRegion(tag))
#define LIKWID_MARKER_START(tag) LIKWID_AUTO_IF_PERFMON(likwid_markerStartRegion(tag))
#define LIKWID_MARKER_STOP(tag) LIKWID_AUTO_IF_PERFMON(likwid_markerStopRegion(tag))
#define LIKWID_MARKER_RESET(tag) LIKWID_AUTO_IF_PERFMON(likwid_markerResetRegion(tag))
#define LIKWID_MARKER_WRITE_FILE(path) LIKWID_AUTO_IF_PERFMON(likwid_markerWriteFile(path))
#define LIKWID_MARKER_GET(tag, event_count, events, seconds, calls) \
    LIKWID_AUTO_IF_PERFMON(likwid_markerGetRegion(tag, event_count, events, seconds, calls))

#endif
