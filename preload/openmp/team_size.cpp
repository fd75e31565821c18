// The default team size is the pin list's length from the first time that anyone asks: programs size arrays by it.
#include "core/base/export.h"
#include "preload/openmp/runtime.h"

namespace likwid_auto::preload {
namespace {

int get_max_threads(Entry entry, const void* caller) {
    const Runtime& runtime = runtime_for(caller);
    runtime.prepare();
    auto* original = runtime.function<int()>(entry);
    return original == nullptr ? 1 : original();
}

/// Our default goes in first, so that the program's choice replaces it.
template <typename Count>
void set_num_threads(Entry entry, const void* caller, Count count) {
    const Runtime& runtime = runtime_for(caller);
    runtime.prepare();
    if (auto* original = runtime.function<void(Count)>(entry)) original(count);
}

}  // namespace

#define GETTER(name) \
    extern "C" LIKWID_AUTO_EXPORT int name() { return get_max_threads(Entry::name, __builtin_return_address(0)); }
#define SETTER(name, Count)                                               \
    extern "C" LIKWID_AUTO_EXPORT void name(Count count) {                \
        set_num_threads(Entry::name, __builtin_return_address(0), count); \
    }

GETTER(omp_get_max_threads)
GETTER(omp_get_max_threads_)
SETTER(omp_set_num_threads, int)
SETTER(ompc_set_num_threads, int)  // What Intel's classic compiler calls instead.
SETTER(omp_set_num_threads_, const void*)
SETTER(omp_set_num_threads_8_, const void*)

}  // namespace likwid_auto::preload
