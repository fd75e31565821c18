#include "core/link/messages.h"

#include <sys/stat.h>

#include <cstdio>
#include <cstring>

#include "core/base/message_writer.h"
#include "core/base/system.h"
#include "core/counters/descriptor.h"

namespace likwid_auto::core {
namespace {

constinit struct stat original_stderr {};
constinit std::atomic<int> stderr_copy{-1};
constinit std::atomic<bool> muted{false};

bool is_original_stderr(int fd) noexcept {
    struct stat now {};
    return fd >= 0 && raw_fstat(fd, now) && now.st_dev == original_stderr.st_dev &&
           now.st_ino == original_stderr.st_ino;
}

}  // namespace

void recognise_stderr() noexcept { raw_fstat(STDERR_FILENO, original_stderr); }

void keep_stderr(bool exiting) noexcept {
    const bool has_reader = S_ISFIFO(original_stderr.st_mode) || S_ISSOCK(original_stderr.st_mode);
    if ((has_reader && !exiting) || is_original_stderr(stderr_copy) || !is_original_stderr(STDERR_FILENO)) return;
    stderr_copy = duplicate_out_of_the_way(STDERR_FILENO);
}

void release_stderr() noexcept {
    // A copy that the application made in the same place would lack our close-on-exec flag.
    const int copy = stderr_copy.exchange(-1);
    if (is_original_stderr(copy) && raw_fcntl(copy, F_GETFD) == FD_CLOEXEC) raw_close(copy);
}

bool mute_messages(bool on) noexcept { return muted.exchange(on); }

void print_lines(std::string_view lines) noexcept {
    if (lines.empty() || muted) return;
    if (is_original_stderr(STDERR_FILENO)) {
        write_without_blocking(STDERR_FILENO, lines);
    } else if (is_original_stderr(stderr_copy)) {
        write_without_blocking(stderr_copy, lines);
    }
}

Message compose(std::initializer_list<std::string_view> parts) noexcept {
    constexpr std::size_t longest_part = 400;
    Message message;
    for (const std::string_view part : parts) {
        for (const char letter : std::string_view(part.data(), std::min(part.size(), longest_part))) {
            message << (is_control(letter) ? '?' : letter);
        }
        if (part.size() > longest_part) message << "...";
    }
    return message;
}

void print_message(const Message& message) noexcept {
    TextBuffer<1100> line;
    print_lines((line << "likwid-auto: " << message.view() << '\n').view());
}

std::string_view describe_error(int error) noexcept {
    // strerror takes the locale's lock, which a forked child may have inherited.
#if __GLIBC_PREREQ(2, 32)
    const char* text = strerrordesc_np(error);
#else
    const char* text = error >= 0 && error < _sys_nerr ? _sys_errlist[error] : nullptr;
#endif
    return text == nullptr ? "Unknown error" : text;
}

}  // namespace likwid_auto::core
