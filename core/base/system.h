// System calls for use inside the application. None allocates, and none is a cancellation point.
#pragma once

#include <fcntl.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <climits>
#include <csignal>
#include <cstdint>
#include <string_view>

namespace likwid_auto::core {

inline long raw_read(int fd, void* buffer, std::size_t size) noexcept { return syscall(SYS_read, fd, buffer, size); }

inline void raw_close(int fd) noexcept { syscall(SYS_close, fd); }

inline int raw_open(const char* path, int flags, mode_t mode = 0) noexcept {
    return static_cast<int>(syscall(SYS_openat, AT_FDCWD, path, flags | O_CLOEXEC, mode));
}

inline pid_t thread_id() noexcept { return static_cast<pid_t>(syscall(SYS_gettid)); }

/// The C library's clone(), under a name that the sanitizers do not intercept. They would treat it as a fork.
extern "C" int raw_clone(int (*body)(void*), void* stack, int flags, void* argument, ...) noexcept __asm__("__clone");

void close_descriptors_from(int first) noexcept;

/// Writes all of `text`. A closed pipe or a file size limit gives false, and raises no signal.
bool write_quietly(int fd, std::string_view text) noexcept;

/// Sleeps while `word` holds `expected`, for at most `timeout_ms`. Works across processes.
inline void futex_wait(const std::atomic<std::uint32_t>& word, std::uint32_t expected, long timeout_ms) noexcept {
    const timespec timeout{timeout_ms / 1000, timeout_ms % 1000 * 1'000'000};
    syscall(SYS_futex, &word, FUTEX_WAIT, expected, &timeout, nullptr, 0);
}

inline void futex_wake(std::atomic<std::uint32_t>& word) noexcept {
    syscall(SYS_futex, &word, FUTEX_WAKE, INT_MAX, nullptr, nullptr, 0);
}

/// Like std::mutex, without the exception machinery.
class Mutex {
public:
    void lock() noexcept { pthread_mutex_lock(&mutex_); }
    void unlock() noexcept { pthread_mutex_unlock(&mutex_); }

private:
    pthread_mutex_t mutex_ = PTHREAD_MUTEX_INITIALIZER;
};

/// Keeps the application's handlers from running on this thread for a while.
class SignalsBlocked {
public:
    SignalsBlocked() noexcept {
        sigset_t all;
        sigfillset(&all);
        pthread_sigmask(SIG_BLOCK, &all, &before_);
    }
    ~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }
    SignalsBlocked(const SignalsBlocked&) = delete;
    SignalsBlocked& operator=(const SignalsBlocked&) = delete;

private:
    sigset_t before_{};
};

/// Runs `body` to its end in a process that shares our memory. It sends no SIGCHLD, and `wait` does not see it.
/// Returns 0 or an errno value.
int run_in_hidden_child(int (*body)(void*), void* argument, int clone_flags) noexcept;

/// The top of a new stack for clone(), which is never freed; null if there is no memory.
void* new_child_stack() noexcept;

}  // namespace likwid_auto::core
