// The C library's functions that we stand in front of. Each is found on first use, since a hook can run before our
// constructor, and all are found by the constructor, since a signal handler must not search the loader's list.
#pragma once

#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <ucontext.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csetjmp>
#include <cstdio>
#include <cstdlib>

namespace likwid_auto::real {

using Main = int(int, char**, char**);

/// Only the types of these are used. No header for C++ declares them.
namespace prototypes {
int thrd_create(pthread_t*, int (*)(void*), void*);
int __libc_start_main(Main*, int, char**, void*, void*, void*, void*);
void __longjmp_chk(jmp_buf, int);
}  // namespace prototypes

/// The default version of a function, in the first library after ours that has it. dlsym(RTLD_NEXT) may call malloc,
/// and before glibc 2.36 it gives the oldest version, such as the posix_spawn that retries through the shell.
[[nodiscard]] void* find_next(const char* name) noexcept;

/// `Tag` gives the name and the type.
template <typename Tag>
struct Original {
    static inline constinit std::atomic<void*> found{nullptr};

    static void* address() noexcept {
        if (found.load(std::memory_order_relaxed) == nullptr) found = find_next(Tag::name);
        return found.load(std::memory_order_relaxed);
    }

    template <typename... Arguments>
    auto operator()(Arguments... arguments) const {
        return reinterpret_cast<decltype(Tag::pointer)>(address())(arguments...);
    }
};

// clang-format off
#define LIKWID_AUTO_ORIGINALS(X) \
    X(, pthread_create) X(prototypes, thrd_create) X(, pthread_getaffinity_np) X(, sched_getaffinity) X(, dlclose) \
    X(, system) X(, popen) X(, posix_spawn) X(, posix_spawnp) X(, execve) X(, execvpe) X(, fexecve) \
    X(prototypes, __libc_start_main) X(, exit) X(, _exit) \
    X(, longjmp) X(, _longjmp) X(, siglongjmp) X(prototypes, __longjmp_chk) X(, setcontext) \
    X(, prctl) X(, syscall) X(, setuid) X(, setreuid) X(, setresuid)
// clang-format on

#define LIKWID_AUTO_DECLARE_ORIGINAL(scope, function)  \
    struct function##_tag {                            \
        static constexpr const char* name = #function; \
        decltype(&scope::function) pointer;            \
    };                                                 \
    inline constexpr Original<function##_tag> function;
LIKWID_AUTO_ORIGINALS(LIKWID_AUTO_DECLARE_ORIGINAL)
#undef LIKWID_AUTO_DECLARE_ORIGINAL

void find_all() noexcept;

}  // namespace likwid_auto::real
