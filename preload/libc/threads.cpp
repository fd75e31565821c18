// Thread creation, and what OpenMP runtimes may learn of our pinning.
#include <algorithm>
#include <cstring>

#include "core/base/export.h"
#include "core/base/text_buffer.h"
#include "core/regions/pinning.h"
#include "core/regions/thread_life.h"
#include "core/session/gpu_markers.h"
#include "preload/libc/real.h"

namespace likwid_auto::preload {
namespace {

template <typename Result>
Result run_thread(void* creation) {
    const core::ThreadStart start = core::thread_started(static_cast<core::ThreadCreation*>(creation));
    return reinterpret_cast<Result (*)(void*)>(start.routine)(start.argument);
}

/// All of std::thread's threads share one start routine. Its argument has a virtual function that tells them apart.
const void* naming_function(const void* routine, void* argument) noexcept {
    const core::Module* module = nullptr;
    core::bookkeep([&] { module = core::find_module(routine); });
    if (module == nullptr || argument == nullptr || !core::base_name(module->path).starts_with("libstdc++.so"))
        return routine;
    constexpr std::size_t run_slot = 2;  // After the two destructors.
    return (*static_cast<const void* const* const*>(argument))[run_slot];
}

/// An attribute without a mask reads as all CPUs.
bool sets_affinity(const pthread_attr_t* attributes) noexcept {
    if (attributes == nullptr) return false;
    cpu_set_t mask;
    return pthread_attr_getaffinity_np(attributes, sizeof mask, &mask) != 0 || CPU_COUNT(&mask) != CPU_SETSIZE;
}

template <typename Result, typename Create>
int create_thread(Result (*routine)(void*), void* argument, bool has_own_mask, Create&& create) {
    auto* address = reinterpret_cast<void*>(routine);
    if (core::is_gpu_helper(address)) {
        const bool unpinned = core::unpin_for_a_moment();
        const int result = create(routine, argument);
        core::repin(unpinned);
        return result;
    }
    core::ThreadCreation* creation =
        core::expect_thread({address, argument, naming_function(address, argument)}, has_own_mask);
    if (creation == nullptr) return create(routine, argument);
    const int result = create(run_thread<Result>, creation);
    core::thread_created(creation, result == 0);
    return result;
}

/// libgomp counts the CPUs in its thread's mask, so it is shown the process's. Every other caller gets the real mask.
void hide_pinning_from_runtime(const void* caller, std::size_t bytes, cpu_set_t* mask) noexcept {
    core::bookkeep([&] {
        // This is also the last moment before libgomp, in its constructor, binds the main thread.
        const auto& first_mask = core::startup().allowed.words;
        const core::Module* module = core::is_pinned_by_us() ? core::find_module(caller) : nullptr;
        if (module != nullptr && module->is_openmp_runtime)
            std::memcpy(mask, first_mask.data(), std::min(bytes, sizeof first_mask));
    });
}

}  // namespace

extern "C" {

LIKWID_AUTO_EXPORT int pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*routine)(void*),
                                      void* argument) noexcept {
    return create_thread(routine, argument, sets_affinity(attributes), [&](auto* start, void* data) {
        return real::pthread_create(thread, attributes, start, data);
    });
}

LIKWID_AUTO_EXPORT int thrd_create(pthread_t* thread, int (*routine)(void*), void* argument) {
    return create_thread(routine, argument, false,
                         [&](auto* start, void* data) { return real::thrd_create(thread, start, data); });
}

LIKWID_AUTO_EXPORT int pthread_getaffinity_np(pthread_t thread, std::size_t bytes, cpu_set_t* mask) noexcept {
    const int error = real::pthread_getaffinity_np(thread, bytes, mask);
    if (error == 0 && thread == pthread_self()) hide_pinning_from_runtime(__builtin_return_address(0), bytes, mask);
    return error;
}

LIKWID_AUTO_EXPORT int sched_getaffinity(pid_t thread, std::size_t bytes, cpu_set_t* mask) noexcept {
    const int result = real::sched_getaffinity(thread, bytes, mask);
    if (result == 0 && thread == 0) hide_pinning_from_runtime(__builtin_return_address(0), bytes, mask);
    return result;
}

}  // extern "C"

}  // namespace likwid_auto::preload
