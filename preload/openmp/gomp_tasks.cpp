// GCC's tasks. They run inside barriers, and count as work wherever they run.
//
// libgomp copies a task's data and writes into it, so there is no room in it for anything of ours. Each task function
// gets a trampoline of its own instead, from a fixed supply.
#include <utility>

#include "core/base/address_numbers.h"
#include "core/base/export.h"
#include "preload/openmp/runtime.h"

namespace likwid_auto::preload {
namespace {

using TaskBody = void (*)(void*);
using CopyData = void (*)(void*, void*);

constexpr std::size_t trampoline_count = 1024;
constinit core::AddressNumbers<trampoline_count> task_bodies;

[[gnu::noinline]] void run_task(void* data, std::size_t index) {
    const void* body = task_bodies[index];
    const core::Displaced displaced = core::begin_task({body});
    reinterpret_cast<TaskBody>(const_cast<void*>(body))(data);
    core::end_task(displaced);
}

template <std::size_t index>
void task_trampoline(void* data) {
    run_task(data, index);
}

constexpr auto task_trampolines = []<std::size_t... index>(std::index_sequence<index...>) {
    return std::array<TaskBody, trampoline_count>{task_trampoline<index>...};
}
(std::make_index_sequence<trampoline_count>());

TaskBody measured(TaskBody body) {
    const std::size_t index = task_bodies.number_of(reinterpret_cast<const void*>(body));
    if (index < trampoline_count) return task_trampolines[index];
    core::with_known_thread([](core::Thread& thread) {
        thread.process->warn(core::Warning::too_many_task_functions,
                             {"the program has more than the limit of 1,024 task constructs; the time of further ones "
                              "counts as waiting where they run in a barrier"});
    });
    return body;
}

void run_waiting_if(bool waits, auto call) {
    if (!waits) return call();
    const core::Activity before = core::switch_activity(core::Activity::barrier);
    call();
    core::switch_activity(before);
}

template <typename... Rest>
[[gnu::always_inline]] inline void create_tasks(Entry entry, bool waits, TaskBody body, Rest... rest) {
    const auto* code = reinterpret_cast<const void*>(body);
    const Runtime& runtime = runtime_for(code);
    auto* original = runtime.function<void(TaskBody, Rest...)>(entry);
    if (runtime.needs_hooks()) return run_waiting_if(waits, [&] { original(measured(body), rest...); });
    const core::TaskSite outer = std::exchange(ompt::announced_task, {code});
    original(body, rest...);
    ompt::announced_task = outer;
}

bool waits_for_dependences(unsigned flags, void** depend) {
    constexpr unsigned nowait = 1;
    return depend != nullptr && (flags & nowait) == 0;
}

}  // namespace

/// Older compilers pass fewer arguments, and say so in `flags`.
extern "C" LIKWID_AUTO_EXPORT void GOMP_task(TaskBody body, void* data, CopyData copy, long size, long alignment,
                                             bool deferred, unsigned flags, void** depend, int priority, void* detach) {
    constexpr unsigned has_dependences = 1U << 3;
    const bool waits = !deferred && (flags & has_dependences) != 0;
    create_tasks(Entry::GOMP_task, waits, body, data, copy, size, alignment, deferred, flags, depend, priority, detach);
}

#define TASKLOOP(name)                                                                                               \
    extern "C" LIKWID_AUTO_EXPORT void name(TaskBody body, void* data, CopyData copy, long size, long alignment,     \
                                            unsigned flags, unsigned long tasks, int priority, long first, long end, \
                                            long step) {                                                             \
        constexpr unsigned no_taskgroup = 1U << 11;                                                                  \
        create_tasks(Entry::name, (flags & no_taskgroup) == 0, body, data, copy, size, alignment, flags, tasks,      \
                     priority, first, end, step);                                                                    \
    }
TASKLOOP(GOMP_taskloop)
TASKLOOP(GOMP_taskloop_ull)

/// A device finds its code by the address of `body`, so only a program without devices can have a trampoline. There a
/// target region is a task on the host.
extern "C" LIKWID_AUTO_EXPORT void GOMP_target_ext(int device, TaskBody body, std::size_t count, void** addresses,
                                                   void* sizes, void* kinds, unsigned flags, void** depend,
                                                   void** arguments) {
    constexpr int host_fallback = -2;
    const Runtime& runtime = runtime_for(reinterpret_cast<const void*>(body));
    auto* original = runtime.function<decltype(GOMP_target_ext)>(Entry::GOMP_target_ext);
    const bool on_host = runtime.needs_hooks() &&
                         (device == host_fallback || runtime.function<int()>(Entry::omp_get_num_devices)() == 0);
    run_waiting_if(on_host && waits_for_dependences(flags, depend), [&] {
        original(device, on_host ? measured(body) : body, count, addresses, sizes, kinds, flags, depend, arguments);
    });
}

#define TARGET_DATA(name)                                                                                              \
    extern "C" LIKWID_AUTO_EXPORT void name(int device, std::size_t count, void** addresses, void* sizes, void* kinds, \
                                            unsigned flags, void** depend) {                                           \
        auto* original = runtime_for(__builtin_return_address(0)).function<decltype(name)>(Entry::name);               \
        run_waiting_if(waits_for_dependences(flags, depend),                                                           \
                       [&] { original(device, count, addresses, sizes, kinds, flags, depend); });                      \
    }
TARGET_DATA(GOMP_target_update_ext)
TARGET_DATA(GOMP_target_enter_exit_data)

/// Clang's. OMPT gives the tasks of a taskloop a return address inside the runtime.
extern "C" LIKWID_AUTO_EXPORT void __kmpc_taskloop(void* location, int thread, void* task, int deferred, void* first,
                                                   void* last, long step, int no_group, int schedule, long grain,
                                                   void* copy) {
    const void* caller = __builtin_return_address(0);
    const Runtime& runtime = runtime_for(caller);
    const core::TaskSite outer = ompt::announced_task;
    if (runtime.module() != nullptr && !runtime.module()->holds(caller))
        ompt::announced_task = {caller, core::Anchor::start};
    runtime.function<decltype(__kmpc_taskloop)>(Entry::__kmpc_taskloop)(location, thread, task, deferred, first, last,
                                                                        step, no_group, schedule, grain, copy);
    ompt::announced_task = outer;
}

}  // namespace likwid_auto::preload
