/* GPU marker calls with LIKWID's names and signatures. Link with -llikwid_auto, and define LIKWID_NVMON to turn the
 * macros on. See docs/gpu.md. */
#ifndef LIKWID_AUTO_LIKWID_NVMARKER_H
#define LIKWID_AUTO_LIKWID_NVMARKER_H

#ifdef __cplusplus
extern "C" {
#endif

/* Both are optional: the first GPU marker initialises the CUDA driver and CUPTI. */
void nvmon_markerInit(void);
void nvmon_markerThreadInit(void);
/* Makes the next GPU event group the active one, for all threads. */
void nvmon_markerNextGroup(void);
/* Waits for the devices and writes the results. They are written at exit in any case. */
void nvmon_markerClose(void);

/* These return 0, -ENODEV where GPUs cannot be measured, or -EFAULT for a null tag or a call out of order.
 * None of them waits for a device. */
int nvmon_markerRegisterRegion(const char* tag);
int nvmon_markerStartRegion(const char* tag);
int nvmon_markerStopRegion(const char* tag);
int nvmon_markerResetRegion(const char* tag);

/* Waits for the devices, and gives the totals of all threads in the active group as `events[gpu][event]`.
 * `*gpu_count` and `*event_count` are the array's capacity on entry, and the numbers written on return. `seconds` and
 * `calls` each get one value. An event that was not counted is NaN. Any pointer may be null. */
void nvmon_markerGetRegion(const char* tag, int* gpu_count, int* event_count, double** events, double* seconds,
                           int* calls);
/* Waits for the devices, and writes a copy of the results so far. Returns 0 or -errno. */
int nvmon_markerWriteFile(const char* path);

/* The same, under the names of LIKWID 5.2. */
void likwid_gpuMarkerInit(void);
void likwid_gpuMarkerThreadInit(void);
void likwid_gpuMarkerNextGroup(void);
void likwid_gpuMarkerClose(void);
int likwid_gpuMarkerRegisterRegion(const char* tag);
int likwid_gpuMarkerStartRegion(const char* tag);
int likwid_gpuMarkerStopRegion(const char* tag);
int likwid_gpuMarkerResetRegion(const char* tag);
void likwid_gpuMarkerGetRegion(const char* tag, int* gpu_count, int* event_count, double** events, double* seconds,
                               int* calls);
int likwid_gpuMarkerWriteFile(const char* path);

#ifdef __cplusplus
}
#endif

#ifdef LIKWID_NVMON
#define LIKWID_AUTO_IF_NVMON(call) call
#else
#define LIKWID_AUTO_IF_NVMON(call)
#endif

#define NVMON_MARKER_INIT LIKWID_AUTO_IF_NVMON(nvmon_markerInit())
#define NVMON_MARKER_THREADINIT LIKWID_AUTO_IF_NVMON(nvmon_markerThreadInit())
#define NVMON_MARKER_SWITCH LIKWID_AUTO_IF_NVMON(nvmon_markerNextGroup())
#define NVMON_MARKER_CLOSE LIKWID_AUTO_IF_NVMON(nvmon_markerClose())
#define NVMON_MARKER_REGISTER(tag) LIKWID_AUTO_IF_NVMON(nvmon_markerRegisterRegion(tag))
#define NVMON_MARKER_START(tag) LIKWID_AUTO_IF_NVMON(nvmon_markerStartRegion(tag))
#define NVMON_MARKER_STOP(tag) LIKWID_AUTO_IF_NVMON(nvmon_markerStopRegion(tag))
#define NVMON_MARKER_RESET(tag) LIKWID_AUTO_IF_NVMON(nvmon_markerResetRegion(tag))
#define NVMON_MARKER_WRITE_FILE(path) LIKWID_AUTO_IF_NVMON(nvmon_markerWriteFile(path))
#define NVMON_MARKER_GET(tag, gpu_count, event_count, events, seconds, calls) \
    LIKWID_AUTO_IF_NVMON(nvmon_markerGetRegion(tag, gpu_count, event_count, events, seconds, calls))

#define LIKWID_NVMARKER_INIT NVMON_MARKER_INIT
#define LIKWID_NVMARKER_THREADINIT NVMON_MARKER_THREADINIT
#define LIKWID_NVMARKER_SWITCH NVMON_MARKER_SWITCH
#define LIKWID_NVMARKER_CLOSE NVMON_MARKER_CLOSE
#define LIKWID_NVMARKER_REGISTER(tag) NVMON_MARKER_REGISTER(tag)
#define LIKWID_NVMARKER_START(tag) NVMON_MARKER_START(tag)
#define LIKWID_NVMARKER_STOP(tag) NVMON_MARKER_STOP(tag)
#define LIKWID_NVMARKER_RESET(tag) NVMON_MARKER_RESET(tag)
#define LIKWID_NVMARKER_WRITE_FILE(path) NVMON_MARKER_WRITE_FILE(path)
#define LIKWID_NVMARKER_GET(tag, gpu_count, event_count, events, seconds, calls) \
    NVMON_MARKER_GET(tag, gpu_count, event_count, events, seconds, calls)

#endif
