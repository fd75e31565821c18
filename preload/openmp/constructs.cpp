// The calls that begin a loop, `sections`, `single` or `master`, reached through stubs.S. They tell what a stretch
// between two barriers holds. GCC makes no such call for a static loop or for `master`.
#include "core/regions/stretches.h"
#include "preload/openmp/runtime.h"

namespace likwid_auto::preload {
namespace {

using core::ConstructKind;
using core::Schedule;

/// LLVM's runtime serves GCC's calls through its own entry points, which say nothing new.
void* route(Entry entry, const Runtime& runtime, const core::ConstructPlace& place) {
    if (runtime.module() != nullptr && !runtime.module()->holds(place.address)) core::begin_construct(place);
    return reinterpret_cast<void*>(runtime.function<void()>(entry));
}

void* route_gcc(Entry entry, const void* caller, ConstructKind kind, Schedule schedule = Schedule::unknown) {
    return route(entry, runtime_for(caller), {.address = caller, .kind = kind, .schedule = schedule});
}

void* route_clang(Entry entry, const void* caller, const SourceLocation* location, ConstructKind kind,
                  Schedule schedule = Schedule::unknown) {
    return route(entry, runtime_for(caller), {caller, location == nullptr ? nullptr : location->text, kind, schedule});
}

/// `type` is the runtime's `enum sched_type`, with modifiers in its high bits.
Schedule clang_schedule(int type, const void* caller) {
    switch (type & 0xFFFF) {
        case 33:  // static, chunked
        case 34:  // static
        case 45:  // static, for simd
            return Schedule::fixed;
        case 35:  // dynamic
        case 36:  // guided
            return Schedule::balanced;
        case 37: return runtime_for(caller).chosen_schedule();
        default: return Schedule::unknown;  // auto, or an ordered loop
    }
}

void* route_clang_loop(Entry entry, const void* caller, const SourceLocation* location, int type) {
    constexpr int is_sections = 0x400;
    constexpr int is_distribute = 0x800;
    const int flags = location == nullptr ? 0 : location->flags;
    if ((flags & is_sections) != 0) return route_clang(entry, caller, location, ConstructKind::sections);
    return route_clang(entry, caller, location, ConstructKind::loop,
                       (flags & is_distribute) != 0 ? Schedule::unknown : clang_schedule(type, caller));
}

}  // namespace

#define ROUTE(name, call)                                                                                          \
    extern "C" void* route_##name([[maybe_unused]] const SourceLocation* location, int, [[maybe_unused]] int type, \
                                  const void* caller) {                                                            \
        constexpr Entry entry = Entry::name;                                                                       \
        return call;                                                                                               \
    }
#define BALANCED_LOOP(name) ROUTE(name, route_gcc(entry, caller, ConstructKind::loop, Schedule::balanced))
#define RUNTIME_LOOP_START(name) \
    ROUTE(name, route_gcc(entry, caller, ConstructKind::loop, runtime_for(caller).chosen_schedule()))
#define OTHER_LOOP(name) ROUTE(name, route_gcc(entry, caller, ConstructKind::loop))
#define SECTIONS(name) ROUTE(name, route_gcc(entry, caller, ConstructKind::sections))
#define CLANG_LOOP(name) ROUTE(name, route_clang_loop(entry, caller, location, type))
#define CLANG_MASTER(name) ROUTE(name, route_clang(entry, caller, location, ConstructKind::master))

LIKWID_AUTO_BALANCED_LOOP_STARTS(BALANCED_LOOP)
LIKWID_AUTO_RUNTIME_LOOP_STARTS(RUNTIME_LOOP_START)
LIKWID_AUTO_OTHER_LOOP_STARTS(OTHER_LOOP)
LIKWID_AUTO_SECTIONS_STARTS(SECTIONS)
LIKWID_AUTO_CLANG_LOOP_STARTS(CLANG_LOOP)
LIKWID_AUTO_CLANG_MASTERS(CLANG_MASTER)
ROUTE(GOMP_single_start, route_gcc(entry, caller, ConstructKind::single))
ROUTE(__kmpc_single, route_clang(entry, caller, location, ConstructKind::single))

}  // namespace likwid_auto::preload
