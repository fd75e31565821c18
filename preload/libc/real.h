// The C library's functions that we stand in front of. Each is found on first use, since a hook can run before our
// constructor, and all are found by the constructor, since a signal handler must not search the loader's list.
#pragma once

#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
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

/// Only the types of these are used. No header for C++ declares them, or only a newer one than we need.
namespace prototypes {
int thrd_create(pthread_t*, int (*)(void*), void*);
int __libc_start_main(Main*, int, char**, void*, void*, void*, void*);
void __longjmp_chk(jmp_buf, int);
int thrd_join(pthread_t, int*);
int mtx_lock(pthread_mutex_t*);
int mtx_timedlock(pthread_mutex_t*, const timespec*);
int cnd_wait(pthread_cond_t*, pthread_mutex_t*);
int cnd_timedwait(pthread_cond_t*, pthread_mutex_t*, const timespec*);
int pthread_mutex_clocklock(pthread_mutex_t*, clockid_t, const timespec*);
int pthread_rwlock_clockrdlock(pthread_rwlock_t*, clockid_t, const timespec*);
int pthread_rwlock_clockwrlock(pthread_rwlock_t*, clockid_t, const timespec*);
int pthread_cond_clockwait(pthread_cond_t*, pthread_mutex_t*, clockid_t, const timespec*);
int pthread_clockjoin_np(pthread_t, void**, clockid_t, const timespec*);
int sem_clockwait(sem_t*, clockid_t, const timespec*);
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
    X(prototypes, __libc_start_main) X(, exit) X(, _exit) X(, getenv) \
    X(, longjmp) X(, _longjmp) X(, siglongjmp) X(prototypes, __longjmp_chk) X(, setcontext) \
    X(, prctl) X(, syscall) X(, setuid) X(, setreuid) X(, setresuid) \
    X(, pthread_mutex_lock) X(, pthread_mutex_trylock) X(, pthread_mutex_timedlock) \
    X(prototypes, pthread_mutex_clocklock) X(prototypes, mtx_lock) X(prototypes, mtx_timedlock) \
    X(, pthread_rwlock_rdlock) X(, pthread_rwlock_tryrdlock) X(, pthread_rwlock_timedrdlock) \
    X(, pthread_rwlock_wrlock) X(, pthread_rwlock_trywrlock) X(, pthread_rwlock_timedwrlock) \
    X(prototypes, pthread_rwlock_clockrdlock) X(prototypes, pthread_rwlock_clockwrlock) \
    X(, pthread_cond_wait) X(, pthread_cond_timedwait) X(prototypes, pthread_cond_clockwait) \
    X(prototypes, cnd_wait) X(prototypes, cnd_timedwait) X(, pthread_barrier_wait) \
    X(, sem_wait) X(, sem_timedwait) X(prototypes, sem_clockwait) \
    X(, pthread_join) X(, pthread_timedjoin_np) X(prototypes, pthread_clockjoin_np) X(prototypes, thrd_join)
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
