#include "core/base/system.h"

#include <dirent.h>

#include <array>
#include <cerrno>
#include <charconv>

#include "core/base/mutex.h"

namespace likwid_auto::core {
namespace {

void discard_signal(int number) noexcept {
    const std::uint64_t set = std::uint64_t{1} << (number - 1);
    const timespec at_once{};
    system_call(SYS_rt_sigtimedwait, &set, nullptr, &at_once, sizeof set);
}

}  // namespace

void close_descriptors_from(int first) noexcept {
    if (system_call(close_range_call, first, ~0U, 0) == 0) return;
    // The limit on descriptors may be a billion, so we close those that /proc lists instead of trying every number.
    const int directory = raw_open("/proc/self/fd", O_RDONLY | O_DIRECTORY);
    alignas(dirent64) std::array<char, 2048> entries{};
    for (long size = 0; (size = system_call(SYS_getdents64, directory, entries.data(), entries.size())) > 0;) {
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
        const long written = system_call(SYS_write, fd, text.data(), text.size());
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

}  // namespace likwid_auto::core
