// The C library's functions that we stand in front of. Each is found on first use, since a hook can run before our
// constructor, and all are found by the constructor, since a worker thread must not need the loader's lock.
#pragma once

#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <spawn.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstdlib>

namespace likwid_auto::real {

void* find_next(const char* name) noexcept;

/// `Tag` gives the name and the type.
template <typename Tag>
struct Original {
    static inline constinit std::atomic<void*> address{nullptr};

    static void* find() noexcept {
        if (address.load(std::memory_order_relaxed) == nullptr) address = find_next(Tag::name);
        return address.load(std::memory_order_relaxed);
    }

    template <typename... Arguments>
    auto operator()(Arguments... arguments) const {
        return reinterpret_cast<decltype(Tag::pointer)>(find())(arguments...);
    }
};

// clang-format off
#define LIKWID_AUTO_ORIGINALS(X) \
    X(pthread_create) X(pthread_getaffinity_np) X(sched_getaffinity) X(dlclose) X(system) X(popen) \
    X(posix_spawn) X(posix_spawnp) X(execve) X(execvpe) X(fexecve) X(_exit)
// clang-format on

#define LIKWID_AUTO_DECLARE_ORIGINAL(function)         \
    struct function##_tag {                            \
        static constexpr const char* name = #function; \
        decltype(&::function) pointer;                 \
    };                                                 \
    inline constexpr Original<function##_tag> function;
LIKWID_AUTO_ORIGINALS(LIKWID_AUTO_DECLARE_ORIGINAL)
#undef LIKWID_AUTO_DECLARE_ORIGINAL

/// Declared by hand, because <threads.h> is for C.
struct thrd_create_tag {
    static constexpr const char* name = "thrd_create";
    int (*pointer)(pthread_t*, int (*)(void*), void*);
};
inline constexpr Original<thrd_create_tag> thrd_create;

void find_all() noexcept;

}  // namespace likwid_auto::real
