// Thread creation, and what OpenMP runtimes may learn of our pinning.
#include <algorithm>
#include <cstring>

#include "core/base/export.h"
#include "core/base/text_buffer.h"
#include "core/loader/callers.h"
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

bool is_code(const void* address) noexcept {
    const core::Module* module = core::find_module(address);
    return module != nullptr && module->image.is_in_segment(address, PF_X);
}

/// libstdc++'s state of a thread is a pointer to a virtual table, then the arguments from last to first, and then the
/// callable. If its mangled type shows that the callable is its only pointer to code, the first such word is that.
const void* callable_in(const void* const* state, std::string_view type) noexcept {
    constexpr std::string_view tuple = "St5tupleIJ";
    constexpr auto npos = std::string_view::npos;
    if (type.find(tuple) == npos) return nullptr;
    type.remove_prefix(type.find(tuple) + tuple.size());
    // A member function without parameters follows the object's pointer. If it is virtual, the word is no address.
    if (type.starts_with('M') && type.find("FvvEP") != npos)
        return is_code(state[2]) && core::is_function_entry(state[2]) ? state[2] : nullptr;
    if (!(type.starts_with("PF") || type.starts_with("PDoF")) || type.find("PF", 1) != npos ||
        type.find("8function") != npos)
        return nullptr;
    constexpr std::size_t most_words = 32;
    constexpr std::size_t page_bytes = 4096;
    for (std::size_t i = 1; i < most_words && core::word(state + i) % page_bytes != 0; ++i) {
        if (is_code(state[i])) return core::is_function_entry(state[i]) ? state[i] : nullptr;
    }
    return nullptr;
}

/// All of std::thread's threads share one start routine. Its argument has the user's function, or else a virtual
/// function for each type of callable.
const void* naming_function(const void* routine, void* argument) noexcept {
    const void* function = routine;
    core::bookkeep([&] {
        const core::Module* module = core::find_module(routine);
        if (module == nullptr || argument == nullptr || !core::base_name(module->path).starts_with("libstdc++.so"))
            return;
        const auto* state = static_cast<const void* const*>(argument);
        const auto* table = static_cast<const void* const*>(state[0]);
        const auto* type_info = static_cast<const char* const*>(table[-1]);  // Null with -fno-rtti.
        const void* callable = type_info == nullptr ? nullptr : callable_in(state, type_info[1]);
        constexpr std::size_t run_slot = 2;  // After the two destructors.
        function = callable != nullptr ? callable : table[run_slot];
    });
    return function;
}

/// An attribute without a size reads as the default one.
std::size_t stack_bytes(const pthread_attr_t* attributes) noexcept {
    const pthread_attr_t none{};
    std::size_t bytes = 0;
    pthread_attr_getstacksize(attributes != nullptr ? attributes : &none, &bytes);
    return bytes;
}

/// An attribute without a mask reads as all CPUs.
bool sets_affinity(const pthread_attr_t* attributes) noexcept {
    if (attributes == nullptr) return false;
    cpu_set_t mask;
    return pthread_attr_getaffinity_np(attributes, sizeof mask, &mask) != 0 || CPU_COUNT(&mask) != CPU_SETSIZE;
}

template <typename Result, typename Create>
int create_thread(Result (*routine)(void*), void* argument, const pthread_attr_t* attributes, Create&& create) {
    auto* address = reinterpret_cast<void*>(routine);
    if (core::is_gpu_helper(address)) {
        const bool unpinned = core::unpin_for_a_moment();
        const int result = create(routine, argument);
        core::repin(unpinned);
        return result;
    }
    core::ThreadCreation* creation = core::expect_thread(
        {address, argument, naming_function(address, argument), stack_bytes(attributes)}, sets_affinity(attributes));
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
    return create_thread(routine, argument, attributes, [&](auto* start, void* data) {
        return real::pthread_create(thread, attributes, start, data);
    });
}

LIKWID_AUTO_EXPORT int thrd_create(pthread_t* thread, int (*routine)(void*), void* argument) {
    return create_thread(routine, argument, nullptr,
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
