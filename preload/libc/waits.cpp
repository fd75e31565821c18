// The C library's calls in which one thread waits for another. Many are cancellation points, so these frames hold no
// destructor and catch nothing. A lock that is free costs next to nothing, and is not counted.
#include <semaphore.h>

#include "core/base/export.h"
#include "core/base/text_buffer.h"
#include "core/regions/blocking.h"
#include "preload/libc/futex.h"
#include "preload/libc/real.h"

namespace likwid_auto::preload {
namespace {

using core::ConstructKind;

/// Our own code locks through these hooks too.
[[gnu::always_inline]] inline bool is_watched() {
    return core::this_thread != nullptr && !core::in_profiler && !core::SignalsBlocked::on_this_thread();
}

template <typename Original, typename... Arguments>
[[gnu::noinline]] auto wait_in(Original original, ConstructKind kind, const void* caller, Arguments... arguments) {
    if (!is_watched()) return original(arguments...);
    core::begin_blocking(kind, caller);
    const auto result = original(arguments...);
    core::end_blocking();
    return result;
}

/// Trying a lock first tells for certain whether the call waits. But a tool behind us, such as ThreadSanitizer, must
/// see the calls that the program makes.
enum class Known : unsigned char { not_yet, yes, no };
constinit std::atomic<Known> known{Known::not_yet};

[[gnu::noinline]] bool find_whether_to_try_first() {
    if (known.load(std::memory_order_relaxed) == Known::not_yet) {
        core::bookkeep([] {
            const core::Module* module = core::find_module_without_lock(real::pthread_mutex_lock.address());
            if (module == nullptr) return;
            const std::string_view name = core::base_name(module->path);
            known = name.starts_with("libc.so") || name.starts_with("libpthread.so") ? Known::yes : Known::no;
        });
    }
    return known.load(std::memory_order_relaxed) == Known::yes;
}

[[gnu::always_inline]] inline bool may_try_first() {
    return known.load(std::memory_order_relaxed) == Known::yes || find_whether_to_try_first();
}

int peek(const auto& field) { return static_cast<int>(__atomic_load_n(&field, __ATOMIC_RELAXED)); }

/// A robust mutex, or one with a priority protocol, may react to a try otherwise than to a lock.
bool is_plain(const pthread_mutex_t* mutex) {
    constexpr int robust_or_priority = 16 | 32 | 64;
    return (peek(mutex->__data.__kind) & robust_or_priority) == 0;
}

/// C11's mutexes are pthread mutexes, and both interfaces return 0 for a lock that was taken.
template <typename Original, typename... Rest>
[[gnu::always_inline]] inline int lock_mutex(Original original, const void* caller, pthread_mutex_t* mutex,
                                             Rest... rest) {
    if (!is_watched()) return original(mutex, rest...);
    if (sizeof...(rest) == 0 && is_plain(mutex) && may_try_first()) {
        if (real::pthread_mutex_trylock(mutex) == 0) return 0;
    } else if (peek(mutex->__data.__lock) == 0 || peek(mutex->__data.__owner) == core::this_thread->id) {
        return original(mutex, rest...);
    }
    return wait_in(original, ConstructKind::mutex, caller, mutex, rest...);
}

/// The low bits of `__readers` say that a writer holds the lock or waits for it, and the others count the readers.
template <bool writes, typename Original, typename... Rest>
[[gnu::always_inline]] inline int lock_rwlock(Original original, const void* caller, pthread_rwlock_t* lock,
                                              Rest... rest) {
    constexpr int has_writer = 2;
    constexpr int has_readers = ~7;
    if (!is_watched()) return original(lock, rest...);
    if (sizeof...(rest) == 0 && may_try_first()) {
        if ((writes ? real::pthread_rwlock_trywrlock(lock) : real::pthread_rwlock_tryrdlock(lock)) == 0) return 0;
    } else if ((peek(lock->__data.__readers) & (has_writer | (writes ? has_readers : 0))) == 0) {
        return original(lock, rest...);
    }
    return wait_in(original, ConstructKind::rwlock, caller, lock, rest...);
}

/// A try would skip the cancellation point, so this only looks at the semaphore's value, which is its first word.
template <typename Original, typename... Rest>
[[gnu::always_inline]] inline int take_semaphore(Original original, const void* caller, sem_t* semaphore,
                                                 Rest... rest) {
    if (!is_watched() || peek(*reinterpret_cast<const unsigned*>(semaphore)) != 0) return original(semaphore, rest...);
    return wait_in(original, ConstructKind::semaphore, caller, semaphore, rest...);
}

}  // namespace

long wait_in_futex(long number, long word, long operation, long expected, long timeout, long unused, long bits) {
    return wait_in(real::syscall, ConstructKind::futex, __builtin_return_address(0), number, word, operation, expected,
                   timeout, unused, bits);
}

// The hooks have names of their own in C++, since the headers declare some of these functions noexcept, and not others.
#define HOOK_AS(symbol, name, parameters, call)                    \
    LIKWID_AUTO_EXPORT int hook_##name parameters __asm__(symbol); \
    int hook_##name parameters {                                   \
        const void* caller = __builtin_return_address(0);          \
        return call;                                               \
    }
#define HOOK(name, parameters, how, ...) HOOK_AS(#name, name, parameters, how(real::name, caller, __VA_ARGS__))
#define WAIT_AS(symbol, name, kind, parameters, ...) \
    HOOK_AS(symbol, name, parameters, wait_in(real::name, ConstructKind::kind, caller, __VA_ARGS__))
#define WAIT(name, ...) WAIT_AS(#name, name, __VA_ARGS__)

// Some functions are newer than the oldest glibc that we run on. A program may look for one by dlsym or a weak symbol,
// and must not find our hook where there is no original. So these hooks have glibc's versions, and no default one.
#define VERSIONS_OF(name, first)                                                                 \
    __asm__(".globl versioned_first_" #name "\n.set versioned_first_" #name ", versioned_" #name \
            "\n"                                                                                 \
            ".symver versioned_first_" #name ", " #name "@GLIBC_" first                          \
            "\n"                                                                                 \
            ".symver versioned_" #name ", " #name "@GLIBC_2.34");
#define NEW_HOOK(name, first, parameters, how, ...) \
    VERSIONS_OF(name, first) HOOK_AS("versioned_" #name, name, parameters, how(real::name, caller, __VA_ARGS__))
#define NEW_WAIT(name, first, ...) VERSIONS_OF(name, first) WAIT_AS("versioned_" #name, name, __VA_ARGS__)

using Time = const timespec*;

// clang-format off
HOOK(pthread_mutex_lock, (pthread_mutex_t* mutex), lock_mutex, mutex)
HOOK(pthread_mutex_timedlock, (pthread_mutex_t* mutex, Time until), lock_mutex, mutex, until)
NEW_HOOK(pthread_mutex_clocklock, "2.30", (pthread_mutex_t* mutex, clockid_t clock, Time until), lock_mutex, mutex, clock, until)
HOOK(mtx_lock, (pthread_mutex_t* mutex), lock_mutex, mutex)
HOOK(mtx_timedlock, (pthread_mutex_t* mutex, Time until), lock_mutex, mutex, until)

HOOK(pthread_rwlock_rdlock, (pthread_rwlock_t* lock), lock_rwlock<false>, lock)
HOOK(pthread_rwlock_timedrdlock, (pthread_rwlock_t* lock, Time until), lock_rwlock<false>, lock, until)
NEW_HOOK(pthread_rwlock_clockrdlock, "2.30", (pthread_rwlock_t* lock, clockid_t clock, Time until), lock_rwlock<false>, lock, clock, until)
HOOK(pthread_rwlock_wrlock, (pthread_rwlock_t* lock), lock_rwlock<true>, lock)
HOOK(pthread_rwlock_timedwrlock, (pthread_rwlock_t* lock, Time until), lock_rwlock<true>, lock, until)
NEW_HOOK(pthread_rwlock_clockwrlock, "2.30", (pthread_rwlock_t* lock, clockid_t clock, Time until), lock_rwlock<true>, lock, clock, until)

HOOK(sem_wait, (sem_t* semaphore), take_semaphore, semaphore)
HOOK(sem_timedwait, (sem_t* semaphore, Time until), take_semaphore, semaphore, until)
NEW_HOOK(sem_clockwait, "2.30", (sem_t* semaphore, clockid_t clock, Time until), take_semaphore, semaphore, clock, until)

WAIT(pthread_barrier_wait, barrier, (pthread_barrier_t* barrier), barrier)
WAIT(pthread_join, join, (pthread_t thread, void** result), thread, result)
WAIT(pthread_timedjoin_np, join, (pthread_t thread, void** result, Time until), thread, result, until)
NEW_WAIT(pthread_clockjoin_np, "2.31", join, (pthread_t thread, void** result, clockid_t clock, Time until), thread, result, clock, until)
WAIT(thrd_join, join, (pthread_t thread, int* result), thread, result)

#if defined(__x86_64__)
// Here these two also exist in an older version, with another layout of pthread_cond_t. Our hooks have the newer
// version alone, and not as the default, so that every other caller passes them by. exports.map declares it.
#define CONDITION_SYMBOL(name) "versioned_" #name
__asm__(".symver versioned_pthread_cond_wait, pthread_cond_wait@GLIBC_2.3.2\n"
        ".symver versioned_pthread_cond_timedwait, pthread_cond_timedwait@GLIBC_2.3.2");
#else
#define CONDITION_SYMBOL(name) #name
#endif
WAIT_AS(CONDITION_SYMBOL(pthread_cond_wait), pthread_cond_wait, condition, (pthread_cond_t* on, pthread_mutex_t* mutex), on, mutex)
WAIT_AS(CONDITION_SYMBOL(pthread_cond_timedwait), pthread_cond_timedwait, condition, (pthread_cond_t* on, pthread_mutex_t* mutex, Time until), on, mutex, until)
NEW_WAIT(pthread_cond_clockwait, "2.30", condition, (pthread_cond_t* on, pthread_mutex_t* mutex, clockid_t clock, Time until), on, mutex, clock, until)
WAIT(cnd_wait, condition, (pthread_cond_t* on, pthread_mutex_t* mutex), on, mutex)
WAIT(cnd_timedwait, condition, (pthread_cond_t* on, pthread_mutex_t* mutex, Time until), on, mutex, until)
// clang-format on

}  // namespace likwid_auto::preload
