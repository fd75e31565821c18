#include "ompt/tool.h"

#include <omp-tools.h>

#include <cstdlib>
#include <cstring>
#include <utility>

#include "core/base/export.h"
#include "core/link/messages.h"
#include "core/regions/pinning.h"
#include "core/regions/stretches.h"
#include "ompt/tasks.h"

namespace likwid_auto::ompt {
namespace {

using core::Activity;

// Kinds of barrier, by number because the header's names change from version to version.
constexpr int any_implicit_barrier = 2;
constexpr int closing_barrier = 9;
constexpr int teams_barrier = 10;

/// What we keep in a Fork.
struct RegionData {
    const void* return_address;

    bool operator==(const RegionData&) const = default;
};

bool is_in_runtime(const void* address) {
    const core::Module* module = module_at(address);
    return module != nullptr && module->is_openmp_runtime;
}

void on_parallel_begin(ompt_data_t*, const ompt_frame_t*, ompt_data_t* parallel, unsigned, int,
                       const void* return_address) {
    core::LaunchRequest request = std::exchange(announced, {});
    request.call_site = return_address;
    // The levels that `teams` adds, and the team of helper threads behind `target nowait`.
    if (request.code == nullptr && (return_address == nullptr || is_in_runtime(return_address))) {
        request.kind = core::LaunchRequest::Kind::plumbing;
    }
    core::Fork* fork = core::begin_launch(request);
    if (fork != nullptr) fork->keep(RegionData{return_address});
    parallel->ptr = fork;
}

void on_parallel_end(ompt_data_t*, ompt_data_t*, int, const void*) { core::end_launch(); }

[[gnu::tls_model("initial-exec")]] constinit thread_local const ompt_data_t* last_region = nullptr;

/// The runtime reports the end of a worker's closing barrier only as it wakes that worker for the next region. That
/// region's data most likely has the same addresses as the last one's, and the primary thread has just written to it.
void prefetch_next_region() { __builtin_prefetch(last_region); }

/// A worker's end events come only at the next fork, so nothing is done at the end.
void on_implicit_task(ompt_scope_endpoint_t endpoint, ompt_data_t* parallel, ompt_data_t*, unsigned team_size,
                      unsigned number, int) {
    if (endpoint != ompt_scope_begin || parallel == nullptr || parallel->ptr == nullptr) return;
    last_region = parallel;
    core::enter_team(*static_cast<const core::Fork*>(parallel->ptr), number, team_size);
}

bool closes_region(int kind, const core::Fork& fork, const void* return_address) {
    if (kind != any_implicit_barrier) return kind == closing_barrier || kind == teams_barrier;
    // Older runtimes give one kind to all implicit barriers, but only inner ones have a return address of their own.
    return return_address == nullptr || return_address == fork.kept<RegionData>().return_address;
}

const void* caller_of(const void* return_address) {
    const void* announced = std::exchange(announced_caller, nullptr);
    return announced != nullptr ? announced : return_address;
}

void on_wait(ompt_sync_region_t kind, ompt_scope_endpoint_t endpoint, ompt_data_t*, ompt_data_t*,
             const void* return_address) {
    const bool begins = endpoint == ompt_scope_begin;
    if (kind == ompt_sync_region_taskwait || kind == ompt_sync_region_taskgroup) {
        core::switch_activity(begins ? Activity::barrier : Activity::work);
        return;
    }
    const core::Fork* fork = core::current_fork();
    if (fork == nullptr) return prefetch_next_region();
    if (!begins) return core::end_barrier(Activity::work);
    if (closes_region(kind, *fork, return_address)) return core::arrive();
    core::begin_barrier(caller_of(return_address));
}

/// In a large team the runtime runs the program's combiner inside a barrier.
void on_reduction(ompt_sync_region_t, ompt_scope_endpoint_t endpoint, ompt_data_t*, ompt_data_t*, const void*) {
    [[gnu::tls_model("initial-exec")]] static constinit thread_local Activity before = Activity::work;
    if (endpoint == ompt_scope_begin) {
        before = core::switch_activity(Activity::work);
    } else {
        core::switch_activity(std::exchange(before, Activity::work));
    }
}

core::LockCall lock_call(ompt_mutex_t kind, const void* caller) {
    using core::ConstructKind;
    return {caller, kind == ompt_mutex_critical  ? ConstructKind::critical
                    : kind == ompt_mutex_atomic  ? ConstructKind::atomic
                    : kind == ompt_mutex_ordered ? ConstructKind::ordered
                                                 : ConstructKind::lock};
}

void on_mutex_acquire(ompt_mutex_t kind, unsigned, unsigned, ompt_wait_id_t, const void* return_address) {
    const void* caller = announced_caller != nullptr ? announced_caller : return_address;
    core::lock_requested(caller, [&] { return lock_call(kind, caller); });
}

void on_mutex_acquired(ompt_mutex_t kind, ompt_wait_id_t, const void* return_address) {
    const void* caller = caller_of(return_address);
    core::requested_lock_acquired([&] { return lock_call(kind, caller); });
}

void set_reporting(const void* in_runtime, bool reports) {
    if (const core::Module* runtime = module_at(in_runtime)) runtime->reports_through_ompt = reports;
}

/// If the runtime cannot give us every event, we decline, and the hooks measure its regions.
int initialize(ompt_function_lookup_t lookup, int, ompt_data_t*) {
    const auto set_callback = reinterpret_cast<ompt_set_callback_t>(lookup("ompt_set_callback"));
    const auto set = [&](ompt_callbacks_t event, auto* callback) {
        return set_callback != nullptr &&
               set_callback(event, reinterpret_cast<ompt_callback_t>(callback)) == ompt_set_always;
    };
    const bool complete =
        set(ompt_callback_parallel_begin, on_parallel_begin) && set(ompt_callback_parallel_end, on_parallel_end) &&
        set(ompt_callback_implicit_task, on_implicit_task) && set(ompt_callback_sync_region_wait, on_wait) &&
        set(ompt_callback_task_create, on_task_create) && set(ompt_callback_task_schedule, on_task_schedule) &&
        set(ompt_callback_mutex_acquire, on_mutex_acquire) && set(ompt_callback_mutex_acquired, on_mutex_acquired);
    if (complete) set(ompt_callback_reduction, on_reduction);  // Not every runtime has it.
    if (complete) set_reporting(reinterpret_cast<const void*>(lookup), true);
    return complete ? 1 : 0;
}

/// After a hard pause the runtime starts anew without its tool, so from here on the hooks measure its regions.
void finalize(ompt_data_t*) { set_reporting(__builtin_return_address(0), false); }

using StartTool = ompt_start_tool_result_t*(unsigned, const char*);

/// A tool in a library that was loaded after us, and that the runtime would have found in our place.
StartTool* displaced_tool() {
    void* found = nullptr;
    core::any_loaded_image([&](const core::ElfImage& image) {
        const bool is_other = !image.holds(reinterpret_cast<const void*>(finalize)) &&
                              image.find_definition("__kmpc_fork_call") == nullptr;
        found = is_other ? image.find_definition("ompt_start_tool") : nullptr;
        return found != nullptr;
    });
    return reinterpret_cast<StartTool*>(found);
}

/// Tools that the runtime loads itself: those that the user names, and the one that ThreadSanitizer needs.
bool runtime_will_load_a_tool() {
    const char* libraries = std::getenv("OMP_TOOL_LIBRARIES");
    const std::string_view list = libraries == nullptr ? "" : libraries;
    const bool only_us =
        list.find(':') == std::string_view::npos && core::base_name(list).starts_with("liblikwid_auto");
    return (!list.empty() && !only_us) || core::any_loaded_image([](const core::ElfImage& image) {
               return image.find_definition("__tsan_init") != nullptr;
           });
}

/// Whether the runtime was there before us, and so has loaded us as its tool. Our hooks are then not in effect.
bool loaded_by_runtime() {
    bool runtime_first = false;
    core::any_loaded_image([&](const core::ElfImage& image) {
        if (image.holds(reinterpret_cast<const void*>(finalize))) return true;
        return runtime_first = image.find_definition("__kmpc_fork_call") != nullptr;
    });
    const char* libraries = std::getenv("OMP_TOOL_LIBRARIES");
    return runtime_first && libraries != nullptr && std::strstr(libraries, "liblikwid_auto") != nullptr;
}

}  // namespace

const core::Module* module_at(const void* address) noexcept {
    const core::Module* module = nullptr;
    core::bookkeep([&] { module = core::find_module(address); });
    return module;
}

/// A runtime takes only one tool. Any other tool gets OMPT first, since our hooks can measure without it.
extern "C" LIKWID_AUTO_EXPORT ompt_start_tool_result_t* ompt_start_tool(unsigned openmp_version,
                                                                        const char* runtime_version) {
    static constinit ompt_start_tool_result_t ours{initialize, finalize, {}};
    if (loaded_by_runtime()) {
        core::bookkeep([] {
            core::print_message(
                core::compose({"nothing is measured through OMP_TOOL_LIBRARIES; name the library in LD_PRELOAD "
                               "instead, or run: likwid-auto COMMAND"}));
        });
        return nullptr;
    }
    core::unpin();  // The runtime is about to take this thread's mask for the process's.
    if (StartTool* other = displaced_tool()) {
        if (ompt_start_tool_result_t* theirs = other(openmp_version, runtime_version)) return theirs;
    }
    return runtime_will_load_a_tool() ? nullptr : &ours;
}

}  // namespace likwid_auto::ompt
