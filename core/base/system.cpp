#include "core/base/system.h"

#include <dirent.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <array>
#include <cerrno>
#include <charconv>

namespace likwid_auto::core {
namespace {

constexpr std::size_t child_stack_bytes = std::size_t{64} << 10;

void discard_signal(int number) noexcept {
    const std::uint64_t set = std::uint64_t{1} << (number - 1);
    const timespec at_once{};
    syscall(SYS_rt_sigtimedwait, &set, nullptr, &at_once, sizeof set);
}

}  // namespace

void close_descriptors_from(int first) noexcept {
    constexpr long close_range_call = 436;  // Since Linux 5.9, with this number on every architecture.
    if (syscall(close_range_call, first, ~0U, 0) == 0) return;
    // The limit on descriptors may be a billion, so we close those that /proc lists instead of trying every number.
    const int directory = raw_open("/proc/self/fd", O_RDONLY | O_DIRECTORY);
    alignas(dirent64) std::array<char, 2048> entries{};
    for (long size = 0; (size = syscall(SYS_getdents64, directory, entries.data(), entries.size())) > 0;) {
        for (long at = 0; at < size;) {
            const auto* entry = reinterpret_cast<const dirent64*>(entries.data() + at);
            int fd = -1;
            std::from_chars(entry->d_name, entries.data() + size, fd);
            if (fd >= first && fd != directory) raw_close(fd);
            at += entry->d_reclen;
        }
    }
    raw_close(directory);
}

bool write_quietly(int fd, std::string_view text) noexcept {
    const SignalsBlocked blocked;
    while (!text.empty()) {
        const long written = syscall(SYS_write, fd, text.data(), text.size());
        if (written <= 0) {
            const int error = errno;
            if (error == EPIPE) discard_signal(SIGPIPE);
            if (error == EFBIG) discard_signal(SIGXFSZ);
            errno = error;
            return false;
        }
        text.remove_prefix(static_cast<std::size_t>(written));
    }
    return true;
}

void* new_child_stack() noexcept {
    void* stack = mmap(nullptr, child_stack_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return stack == MAP_FAILED ? nullptr : static_cast<char*>(stack) + child_stack_bytes;
}

int run_in_hidden_child(int (*body)(void*), void* argument, int clone_flags) noexcept {
    void* stack = new_child_stack();
    if (stack == nullptr) return ENOMEM;
    const SignalsBlocked blocked;
    const pid_t child = raw_clone(body, stack, CLONE_VM | CLONE_VFORK | clone_flags, argument);
    const int error = child < 0 ? errno : 0;
    if (child > 0) syscall(SYS_wait4, child, nullptr, __WALL, nullptr);
    munmap(static_cast<char*>(stack) - child_stack_bytes, child_stack_bytes);
    return error;
}

}  // namespace likwid_auto::core
