/* clogged KIND COMMAND...: runs a command with a stderr that nobody reads, and ends with its status.
 * KIND is a full "pipe", a full "socket", a stopped "terminal", or a "filling" pipe, with room for a few lines. It then
 * prints how many bytes the command has added to that pipe. */
#include <pty.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <termios.h>

#include "tests/safety/subjects/common.h"

static int unread(int fd) {
    int bytes = 0;
    ioctl(fd, FIONREAD, &bytes);
    return bytes;
}

int main(int argc, char** argv) {
    static const char block[1024];
    int ends[2];
    REQUIRE(argc > 2);
    if (strcmp(argv[1], "terminal") == 0) {
        if (openpty(ends, ends + 1, 0, 0, 0) != 0) return 77;
        REQUIRE(tcflow(ends[1], TCOOFF) == 0);
    } else {
        REQUIRE((strcmp(argv[1], "socket") == 0 ? socketpair(AF_UNIX, SOCK_STREAM, 0, ends) : pipe(ends)) == 0);
        const int most = strcmp(argv[1], "filling") == 0 ? fcntl(ends[1], F_GETPIPE_SZ) - 8192 : 1 << 30;
        fcntl(ends[1], F_SETFL, O_NONBLOCK);
        while (unread(ends[0]) < most && write(ends[1], block, sizeof block) > 0) {
        }
        fcntl(ends[1], F_SETFL, 0);
    }
    const int before = unread(ends[0]);
    if (fork() == 0) {
        dup2(ends[1], STDERR_FILENO);
        execvp(argv[2], argv + 2);
        _exit(127);
    }
    int status = 0;
    wait(&status);
    REQUIRE((fcntl(ends[1], F_GETFL) & O_NONBLOCK) == 0);
    printf("%d bytes added\n", unread(ends[0]) - before);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
