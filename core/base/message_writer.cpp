#include "core/base/message_writer.h"

#include <poll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include <algorithm>

#include "core/base/mutex.h"
#include "core/base/system.h"
#include "core/base/text_buffer.h"

namespace likwid_auto::core {
namespace {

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
void write_to_pipe_or_terminal(int fd, bool is_terminal, std::string_view text) noexcept {
    // A terminal is unwritable for a moment while another thread prints, and for good after Ctrl-S.
    const long patience_ms = is_terminal ? 10 : 0;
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

}  // namespace

void write_without_blocking(int fd, std::string_view text) noexcept {
    struct stat file {};
    if (!raw_fstat(fd, file)) return;
    const mode_t mode = file.st_mode;
    if (S_ISSOCK(mode)) {
        if (is_writable(fd, 0))
            system_call(SYS_sendto, fd, text.data(), text.size(), MSG_DONTWAIT | MSG_NOSIGNAL, nullptr, 0);
    } else if (!S_ISFIFO(mode) && !S_ISCHR(mode)) {
        write_quietly(fd, text);
    } else if ((raw_fcntl(fd, F_GETFL) & O_ACCMODE) != O_RDONLY && (S_ISCHR(mode) || pipe_has_room(fd, text.size()))) {
        write_to_pipe_or_terminal(fd, S_ISCHR(mode), text);
    }
}

}  // namespace likwid_auto::core
