// GCC's tasks. They run inside barriers, and count as work wherever they run.
//
// libgomp copies a task's data and writes into it, so there is no room in it for anything of ours. Each task function
// gets a trampoline of its own instead, from a fixed supply.
#include <utility>

#include "core/base/export.h"
#include "preload/openmp/runtime.h"

namespace likwid_auto::preload {
namespace {

using TaskBody = void (*)(void*);
using CopyData = void (*)(void*, void*);

constexpr std::size_t trampoline_count = 1024;
constinit std::array<std::atomic<TaskBody>, trampoline_count> task_bodies{};

[[gnu::noinline]] void run_task(void* data, std::size_t index) {
    const core::Activity before = core::switch_activity(core::Activity::work);
    task_bodies[index].load(std::memory_order_relaxed)(data);
    core::switch_activity(before);
}

template <std::size_t index>
void task_trampoline(void* data) {
    run_task(data, index);
}

constexpr auto task_trampolines = []<std::size_t... index>(std::index_sequence<index...>) {
    return std::array<TaskBody, trampoline_count>{task_trampoline<index>...};
}
(std::make_index_sequence<trampoline_count>());

TaskBody measured(const Runtime& runtime, TaskBody body) {
    if (!runtime.needs_hooks()) return body;
    const std::size_t home = core::mix(reinterpret_cast<std::uintptr_t>(body), 0);
    for (std::size_t step = 0; step < trampoline_count; ++step) {
        const std::size_t index = (home + step) % trampoline_count;
        TaskBody held = task_bodies[index].load(std::memory_order_relaxed);
        if (held == nullptr && task_bodies[index].compare_exchange_strong(held, body)) held = body;
        if (held == body) return task_trampolines[index];
    }
    core::with_known_thread([](core::Thread& thread) {
        thread.process->warn(core::Warning::too_many_task_functions,
                             {"the program has more than the limit of 1,024 task constructs; the time of further ones "
                              "counts as waiting where they run in a barrier"});
    });
    return body;
}

template <typename... Rest>
void create_tasks(Entry entry, bool waits, TaskBody body, Rest... rest) {
    const Runtime& runtime = runtime_for(reinterpret_cast<const void*>(body));
    auto* original = runtime.function<void(TaskBody, Rest...)>(entry);
    if (!waits || !runtime.needs_hooks()) return original(measured(runtime, body), rest...);
    const core::Activity before = core::switch_activity(core::Activity::barrier);
    original(measured(runtime, body), rest...);
    core::switch_activity(before);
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

}  // namespace likwid_auto::preload
