// Keeps our system calls clear of seccomp filters, which may kill the process for a call that they do not expect.
//
// Under a filter that was there at the start, the less usual calls are tried once in a child, and those that kill it
// are not made. Once the program installs a filter of its own, even that child is too risky. From then on we make only
// the calls that need no Permit: futex, mmap and munmap of private memory, rt_sigprocmask, getpid and clock_gettime.
#pragma once

#include <unistd.h>

#include <atomic>
#include <cerrno>

#include "core/base/kernel_call.h"

namespace likwid_auto::core {

/// Whether a system call may be made now. While a Permit lives, begin_sandbox() waits for it.
class Permit {
public:
    explicit Permit(long number) noexcept;
    ~Permit() { --holders_; }
    Permit(const Permit&) = delete;
    Permit& operator=(const Permit&) = delete;

    explicit operator bool() const noexcept { return granted_; }

private:
    std::atomic<int>& holders_;
    bool granted_ = false;
};

/// Like syscall(), but fails with EPERM where there is no Permit.
template <typename... Arguments>
long system_call(long number, Arguments... arguments) noexcept {
    const Permit permit(number);
    const long result = permit ? kernel_call(number, to_register(arguments)...) : -EPERM;
    if (result >= 0) return result;
    errno = static_cast<int>(-result);
    return -1;
}

/// Call it before the program installs a filter. It returns when no thread is making a call that needs a Permit.
void begin_sandbox() noexcept;
/// The filter was refused.
void cancel_sandbox() noexcept;
[[nodiscard]] bool is_sandboxed() noexcept;

/// For a forked child: the parent's other threads may have held Permits.
void forget_permits() noexcept;

}  // namespace likwid_auto::core
