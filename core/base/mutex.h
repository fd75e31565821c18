// Locks, and blocking signals. A signal handler may leave by longjmp or exit and never come back to the code that it
// interrupted, so no handler may run on a thread that holds one of our locks.
#pragma once

#include <pthread.h>

#include <csignal>
#include <cstdint>
#include <initializer_list>

#include "core/base/kernel_call.h"

namespace likwid_auto::core {

/// Keeps the application's handlers from running on this thread for a while. A nested one makes no system call.
class SignalsBlocked {
public:
    SignalsBlocked() noexcept { begin(); }
    ~SignalsBlocked() { end(); }
    SignalsBlocked(const SignalsBlocked&) = delete;
    SignalsBlocked& operator=(const SignalsBlocked&) = delete;

    static void begin() noexcept {
        if (depth_ == 0) set_mask(SIG_BLOCK, ~never_blocked, &mask_before_);
        ++depth_;
    }

    static void end() noexcept {
        if (--depth_ == 0) set_mask(SIG_SETMASK, mask_before_, nullptr);
    }

    [[nodiscard]] static bool on_this_thread() noexcept { return depth_ != 0; }

private:
    /// A fault whose signal is blocked kills the process. Signals 32 and 33 are the C library's own.
    static constexpr std::uint64_t never_blocked = [] {
        std::uint64_t set = 0;
        for (const int number : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, 32, 33})
            set |= std::uint64_t{1} << (number - 1);
        return set;
    }();

    static void set_mask(int how, std::uint64_t mask, std::uint64_t* before) noexcept {
        kernel_call(SYS_rt_sigprocmask, how, to_register(&mask), to_register(before), sizeof mask);
    }

    [[gnu::tls_model("initial-exec")]] static inline constinit thread_local unsigned depth_ = 0;
    [[gnu::tls_model("initial-exec")]] static inline constinit thread_local std::uint64_t mask_before_ = 0;
};

/// Like std::mutex, without the exception machinery. Its holder has signals blocked.
class Mutex {
public:
    void lock() noexcept {
        SignalsBlocked::begin();
        pthread_mutex_lock(&mutex_);
    }

    void unlock() noexcept {
        pthread_mutex_unlock(&mutex_);
        SignalsBlocked::end();
    }

private:
    pthread_mutex_t mutex_ = PTHREAD_MUTEX_INITIALIZER;
};

}  // namespace likwid_auto::core
