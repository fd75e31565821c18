/* Stands for a program that has its own versions of the libraries that the C API uses. The API must never call them. */
#include <stdlib.h>

#define FORBIDDEN(name, symbol)      \
    void name(void) __asm__(symbol); \
    void name(void) { abort(); }

FORBIDDEN(start_hwloc, "hwloc_topology_init")
FORBIDDEN(inside_hwloc, "hwloc_bitmap_alloc")
FORBIDDEN(start_libpfm, "pfm_initialize")
FORBIDDEN(start_muparser, "mupCreate")
FORBIDDEN(operator_new, "_Znwm")
FORBIDDEN(unwind, "_Unwind_RaiseException")
