// Entry points that can wait: GCC's barriers, locks, `critical` and `ordered`, and those of Clang's that OMPT does not
// report. The closing barrier is not among them.
#include <type_traits>

#include "core/base/export.h"
#include "core/regions/stretches.h"
#include "preload/openmp/runtime.h"

namespace likwid_auto::preload {
namespace {

using core::Activity;
using core::ConstructKind;

// The sorts of wait. `reported` says that a runtime with OMPT tells us of it itself.

struct TeamBarrier {
    static constexpr bool reported = true;
    static Activity begin(const void* caller) { return core::begin_barrier(caller); }
    static void end(const void*, Activity before) { core::end_barrier(before); }
};

/// For tasks, or for the value of a `copyprivate`.
struct OtherBarrier {
    static constexpr bool reported = true;
    static Activity begin(const void*) { return core::switch_activity(Activity::barrier); }
    static void end(const void*, Activity before) { core::switch_activity(before); }
};

template <ConstructKind kind, bool is_reported = true, bool acquires = true>
struct Lock {
    static constexpr bool reported = is_reported;
    static Activity begin(const void* caller) { return core::await_lock({caller, kind, acquires}); }
    static void end(const void* caller, Activity before) { core::lock_acquired({caller, kind, acquires}, before); }
};
using IterationEnd = Lock<ConstructKind::ordered, false, false>;
using DoacrossWait = Lock<ConstructKind::ordered, false>;

template <typename Wait, typename Result, typename... Arguments>
[[gnu::always_inline]] inline Result wait_in(Entry entry, const void* caller, Arguments... arguments) {
    const Runtime& runtime = runtime_for(caller);
    auto* original = runtime.function<Result(Arguments...)>(entry);
    if (original == nullptr) return Result();
    const bool left_to_ompt = Wait::reported && !runtime.needs_hooks();
    if (left_to_ompt) ompt::announced_caller = caller;
    const Activity before = left_to_ompt ? Activity::work : Wait::begin(caller);
    const auto end = [&] { left_to_ompt ? void(ompt::announced_caller = nullptr) : Wait::end(caller, before); };
    if constexpr (std::is_void_v<Result>) {
        original(arguments...);
        end();
    } else {
        const Result result = original(arguments...);
        end();
        return result;
    }
}

}  // namespace

#define WAIT(Result, name, Wait, parameters, ...)                                                          \
    extern "C" LIKWID_AUTO_EXPORT Result name parameters {                                                 \
        return wait_in<Wait, Result>(Entry::name, __builtin_return_address(0) __VA_OPT__(, ) __VA_ARGS__); \
    }
#define BARRIER(name) WAIT(void, name, TeamBarrier, ())
#define CANCELLABLE_BARRIER(name) WAIT(bool, name, TeamBarrier, ())
#define LOCK(name) WAIT(void, name, Lock<ConstructKind::lock>, (void* address), address)
#define ORDERED_LOOP(name) WAIT(bool, name, IterationEnd, (void* first, void* end), first, end)
#define ORDERED_ITERATION_END(name) WAIT(void, name, IterationEnd, (void* location, int thread), location, thread)

LIKWID_AUTO_BARRIERS(BARRIER)
LIKWID_AUTO_CANCELLABLE_BARRIERS(CANCELLABLE_BARRIER)
WAIT(void, GOMP_barrier_ext, TeamBarrier, (int kind), kind)
WAIT(bool, GOMP_barrier_cancel_ext, TeamBarrier, (int kind), kind)

WAIT(void, GOMP_taskwait, OtherBarrier, ())
WAIT(void, GOMP_taskgroup_end, OtherBarrier, ())
WAIT(void, GOMP_taskwait_depend, OtherBarrier, (void* data), data)
WAIT(void, GOMP_single_copy_end, OtherBarrier, (void* data), data)
WAIT(void, GOMP_workshare_task_reduction_unregister, OtherBarrier, (bool cancelled), cancelled)

extern "C" LIKWID_AUTO_EXPORT void* GOMP_single_copy_start() {
    const void* caller = __builtin_return_address(0);
    core::begin_construct({.address = caller, .kind = ConstructKind::single});
    return wait_in<OtherBarrier, void*>(Entry::GOMP_single_copy_start, caller);
}

LIKWID_AUTO_LOCKS(LOCK)
WAIT(void, GOMP_critical_start, Lock<ConstructKind::critical>, ())
WAIT(void, GOMP_critical_name_start, Lock<ConstructKind::critical>, (void* name), name)
WAIT(void, GOMP_atomic_start, Lock<ConstructKind::atomic>, ())
WAIT(void, GOMP_ordered_start, Lock<ConstructKind::ordered>, ())
LIKWID_AUTO_ORDERED_LOOPS(ORDERED_LOOP)
LIKWID_AUTO_ORDERED_ITERATION_ENDS(ORDERED_ITERATION_END)
WAIT(void, __kmpc_doacross_wait, DoacrossWait, (void* location, int thread, const void* sink), location, thread, sink)

}  // namespace likwid_auto::preload
