// Entry points that can wait: GCC's barriers, locks, `critical` and `ordered`, and those of Clang's that OMPT does not
// report. The closing barrier is not among them.
#include <type_traits>

#include "core/base/export.h"
#include "preload/openmp/runtime.h"

namespace likwid_auto::preload {
namespace {

using core::Activity;

enum class Ompt : unsigned char { reports, silent };

template <typename Result, typename... Arguments>
[[gnu::always_inline]] inline Result wait_in(Entry entry, Activity activity, Ompt ompt, const void* caller,
                                             Arguments... arguments) {
    const Runtime& runtime = runtime_for(caller);
    auto* original = runtime.function<Result(Arguments...)>(entry);
    if (original == nullptr) return Result();
    if (ompt == Ompt::reports && !runtime.needs_hooks()) return original(arguments...);
    const Activity before = core::switch_activity(activity);
    if constexpr (std::is_void_v<Result>) {
        original(arguments...);
        core::switch_activity(before);
    } else {
        const Result result = original(arguments...);
        core::switch_activity(before);
        return result;
    }
}

}  // namespace

#define WAIT(Result, name, activity, ompt, parameters, ...)                             \
    extern "C" LIKWID_AUTO_EXPORT Result name parameters {                              \
        return wait_in<Result>(Entry::name, Activity::activity, Ompt::ompt,             \
                               __builtin_return_address(0) __VA_OPT__(, ) __VA_ARGS__); \
    }
#define BARRIER(name) WAIT(void, name, barrier, reports, ())
#define CANCELLABLE_BARRIER(name) WAIT(bool, name, barrier, reports, ())
#define BARRIER_ON_DATA(name) WAIT(void, name, barrier, reports, (void* data), data)
#define UNNAMED_LOCK(name) WAIT(void, name, lock, reports, ())
#define LOCK(name) WAIT(void, name, lock, reports, (void* address), address)
#define ORDERED_LOOP(name) WAIT(bool, name, lock, silent, (void* first, void* end), first, end)
#define ORDERED_ITERATION_END(name) WAIT(void, name, lock, silent, (void* location, int thread), location, thread)

LIKWID_AUTO_BARRIERS(BARRIER)
LIKWID_AUTO_CANCELLABLE_BARRIERS(CANCELLABLE_BARRIER)
LIKWID_AUTO_BARRIERS_ON_DATA(BARRIER_ON_DATA)
LIKWID_AUTO_UNNAMED_LOCKS(UNNAMED_LOCK)
LIKWID_AUTO_LOCKS(LOCK)
LIKWID_AUTO_ORDERED_LOOPS(ORDERED_LOOP)
LIKWID_AUTO_ORDERED_ITERATION_ENDS(ORDERED_ITERATION_END)
WAIT(void, __kmpc_doacross_wait, lock, silent, (void* location, int thread, const void* sink), location, thread, sink)
WAIT(void*, GOMP_single_copy_start, barrier, reports, ())
WAIT(void, GOMP_workshare_task_reduction_unregister, barrier, reports, (bool cancelled), cancelled)

}  // namespace likwid_auto::preload
