#include "core/link/messages.h"

#include <poll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include <cstdio>
#include <cstring>

#include "core/base/mutex.h"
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

bool is_writable(int fd, long patience_ms) noexcept {
    pollfd request{fd, POLLOUT, 0};
    timespec patience{0, patience_ms * 1'000'000};
    return system_call(SYS_ppoll, &request, 1, &patience, nullptr, 0) == 1 && request.revents == POLLOUT;
}

/// Half of a pipe is left to the program, whose own writes would otherwise block because of ours.
bool pipe_has_room(int fd, std::size_t bytes) noexcept {
    int unread = 0;
    return system_call(SYS_ioctl, fd, FIONREAD, &unread) == 0 &&
           (unread == 0 || unread + static_cast<long>(bytes) <= raw_fcntl(fd, F_GETPIPE_SZ) / 2);
}

/// O_NONBLOCK on stderr itself would apply to the program too, so we open the pipe or terminal anew.
void write_to_pipe_or_terminal(int fd, std::string_view text) noexcept {
    // A terminal is unwritable for a moment while another thread prints, and for good after Ctrl-S.
    const long patience_ms = S_ISCHR(original_stderr.st_mode) ? 10 : 0;
    const SignalsBlocked blocked;
    TextBuffer<40> path;
    const int own = raw_open((path << "/proc/thread-self/fd/" << fd).c_str(), O_WRONLY | O_NONBLOCK | O_NOCTTY);
    // Where that is not allowed, we rely on poll: a pipe that it calls writable takes PIPE_BUF bytes without blocking.
    while (!text.empty() && is_writable(own < 0 ? fd : own, patience_ms)) {
        const std::string_view part(text.data(), std::min<std::size_t>(text.size(), PIPE_BUF));
        if (!write_quietly(own < 0 ? fd : own, part)) break;
        text.remove_prefix(part.size());
    }
    if (own >= 0) raw_close(own);
}

/// What would block is dropped: nobody may be reading until the program has ended.
void write_without_blocking(int fd, std::string_view text) noexcept {
    const mode_t mode = original_stderr.st_mode;
    if (S_ISSOCK(mode)) {
        if (is_writable(fd, 0))
            system_call(SYS_sendto, fd, text.data(), text.size(), MSG_DONTWAIT | MSG_NOSIGNAL, nullptr, 0);
    } else if (!S_ISFIFO(mode) && !S_ISCHR(mode)) {
        write_quietly(fd, text);
    } else if ((raw_fcntl(fd, F_GETFL) & O_ACCMODE) != O_RDONLY && (S_ISCHR(mode) || pipe_has_room(fd, text.size()))) {
        write_to_pipe_or_terminal(fd, text);
    }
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
    const char* text = error < sys_nerr ? sys_errlist[error] : nullptr;
#endif
    return text == nullptr ? "Unknown error" : text;
}

}  // namespace likwid_auto::core
