/* Stubs of the marker functions, so that a program links with -llikwid. The library that holds them is an ELF filter
 * on liblikwid_auto.so, so the loader binds every call to the definition there and none of these bodies runs. */
#include <stdlib.h>

#define PROVIDED_BY_FILTEE(name) \
    void name(void);             \
    void name(void) { abort(); }

PROVIDED_BY_FILTEE(likwid_markerInit)
PROVIDED_BY_FILTEE(likwid_markerThreadInit)
PROVIDED_BY_FILTEE(likwid_markerRegisterRegion)
PROVIDED_BY_FILTEE(likwid_markerStartRegion)
PROVIDED_BY_FILTEE(likwid_markerStopRegion)
PROVIDED_BY_FILTEE(likwid_markerResetRegion)
PROVIDED_BY_FILTEE(likwid_markerGetRegion)
PROVIDED_BY_FILTEE(likwid_markerNextGroup)
PROVIDED_BY_FILTEE(likwid_markerWriteFile)
PROVIDED_BY_FILTEE(likwid_markerClose)
PROVIDED_BY_FILTEE(likwid_pinProcess)
PROVIDED_BY_FILTEE(likwid_pinThread)
PROVIDED_BY_FILTEE(likwid_getProcessorId)

PROVIDED_BY_FILTEE(likwid_markerinit_)
PROVIDED_BY_FILTEE(likwid_markerthreadinit_)
PROVIDED_BY_FILTEE(likwid_markerregisterregion_)
PROVIDED_BY_FILTEE(likwid_markerstartregion_)
PROVIDED_BY_FILTEE(likwid_markerstopregion_)
PROVIDED_BY_FILTEE(likwid_markerresetregion_)
PROVIDED_BY_FILTEE(likwid_markergetregion_)
PROVIDED_BY_FILTEE(likwid_markernextgroup_)
PROVIDED_BY_FILTEE(likwid_markerwritefile_)
PROVIDED_BY_FILTEE(likwid_markerclose_)
