// RTLD_NEXT counts from the library that asks, so the main library asks through this one.
#include <dlfcn.h>

#include "core/base/export.h"

extern "C" LIKWID_AUTO_EXPORT void likwid_auto_mpi_next(const char* symbol, void** found) {
    *found = dlsym(RTLD_NEXT, symbol);
}
