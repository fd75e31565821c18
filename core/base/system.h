// System calls for use inside the application. None allocates, none is a cancellation point, and each respects a
// seccomp filter: see core/base/seccomp.h.
#pragma once

#include <fcntl.h>
#include <linux/futex.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <atomic>
#include <climits>
#include <cstdint>
#include <ctime>
#include <span>
#include <string_view>

#include "core/base/seccomp.h"

namespace likwid_auto::core {

inline constexpr long close_range_call = 436;  // Since Linux 5.9, with this number on every architecture.

inline long raw_read(int fd, void* buffer, std::size_t size) noexcept {
    return system_call(SYS_read, fd, buffer, size);
}

inline void raw_close(int fd) noexcept { system_call(SYS_close, fd); }

inline int raw_open(const char* path, int flags, mode_t mode = 0) noexcept {
    return static_cast<int>(system_call(SYS_openat, AT_FDCWD, path, flags | O_CLOEXEC, mode));
}

/// Reads the start of a file, or nothing if it cannot be opened. `text` must be zeroed.
inline void raw_read_file(const char* path, std::span<char> text) noexcept {
    const int fd = raw_open(path, O_RDONLY);
    if (fd < 0) return;
    raw_read(fd, text.data(), text.size() - 1);
    raw_close(fd);
}

inline void raw_unlink(const char* path) noexcept { system_call(SYS_unlinkat, AT_FDCWD, path, 0); }

/// `target` must be zeroed. False if the link cannot be read.
inline bool raw_readlink(const char* path, std::span<char> target) noexcept {
    const Permit permit(SYS_readlinkat);
    return permit && readlink(path, target.data(), target.size() - 1) > 0;
}

/// Which system call this makes depends on the C library. It is the one that the loader has made already.
inline bool raw_fstat(int fd, struct stat& status) noexcept {
    const Permit permit(SYS_fstat);
    return permit && fstat(fd, &status) == 0;
}

inline int raw_fcntl(int fd, int command, long argument = 0) noexcept {
    return static_cast<int>(system_call(SYS_fcntl, fd, command, argument));
}

/// All zeros if it cannot be read.
[[nodiscard]] inline rlimit resource_limit(int resource) noexcept {
    rlimit limit{};
    system_call(SYS_prlimit64, 0, resource, nullptr, &limit);
    return limit;
}

/// This and the next give -1 in a sandbox.
[[nodiscard]] inline pid_t thread_id() noexcept { return static_cast<pid_t>(system_call(SYS_gettid)); }

[[nodiscard]] inline int current_cpu() noexcept {
    const Permit permit(SYS_getcpu);
    return permit ? sched_getcpu() : -1;
}

void close_descriptors_from(int first) noexcept;

/// Writes all of `text`. A closed pipe or a file size limit gives false, and raises no signal.
bool write_quietly(int fd, std::string_view text) noexcept;

/// Sleeps while `word` holds `expected`, for at most `timeout_ms`. Works across processes.
inline void futex_wait(const std::atomic<std::uint32_t>& word, std::uint32_t expected, long timeout_ms) noexcept {
    const timespec timeout{timeout_ms / 1000, timeout_ms % 1000 * 1'000'000};
    kernel_call(SYS_futex, to_register(&word), FUTEX_WAIT, expected, to_register(&timeout));
}

inline void futex_wake(std::atomic<std::uint32_t>& word) noexcept {
    kernel_call(SYS_futex, to_register(&word), FUTEX_WAKE, INT_MAX);
}

inline void sleep_ms(long ms) noexcept {
    const std::atomic<std::uint32_t> never_changes{0};
    futex_wait(never_changes, 0, ms);
}

}  // namespace likwid_auto::core
