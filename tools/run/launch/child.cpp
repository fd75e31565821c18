#include "tools/run/launch/child.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <tuple>

#include "core/base/clock.h"
#include "core/record/launcher_protocol.h"

namespace likwid_auto::run {
namespace {

/// What the launcher inherited, and the command must inherit too.
struct SignalState {
    sigset_t mask{};
    struct sigaction on_child {};
    struct sigaction on_pipe {};
    struct sigaction on_file_size {};
};

sigset_t awaited_signals() {
    sigset_t signals;
    sigemptyset(&signals);
    for (const int signal : {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, SIGXCPU, SIGURG}) {
        sigaddset(&signals, signal);
    }
    return signals;
}

SignalState take_over_signals(const sigset_t& awaited) {
    SignalState before;
    const struct sigaction by_default {};  // With SIGCHLD ignored, the kernel would discard the command's status.
    sigaction(SIGCHLD, &by_default, &before.on_child);
    sigaction(SIGPIPE, nullptr, &before.on_pipe);
    sigaction(SIGXFSZ, nullptr, &before.on_file_size);
    sigprocmask(SIG_BLOCK, &awaited, &before.mask);
    return before;
}

/// Returns only if the command cannot be started.
void exec_command(std::vector<std::string> command, const Assignments& variables) {
    for (const auto& [name, value] : variables) setenv(name.c_str(), value.c_str(), 1);
    std::vector<char*> arguments(command.size() + 1);
    for (std::size_t i = 0; i < command.size(); ++i) arguments[i] = command[i].data();
    execvp(arguments[0], arguments.data());
    // execvp gives EACCES instead of ENOENT if any folder on the PATH is unreadable.
    if (errno == EACCES && command[0].find('/') == std::string::npos) errno = ENOENT;
}

int status_of_start_error(int error) { return error == ENOENT ? 127 : 126; }

void start_child(ChildResult& child, const std::vector<std::string>& command, const Assignments& variables,
                 const SignalState& signals, const ChildWatcher& watcher) {
    std::array<int, 2> failure{};
    std::array<int, 2> go{};  // The child waits until we close it.
    if (pipe2(failure.data(), O_CLOEXEC) != 0 || pipe2(go.data(), O_CLOEXEC) != 0) {
        child.start_error = errno;
        return;
    }
    child.pid = fork();
    if (child.pid < 0) child.start_error = errno;
    if (child.pid == 0) {
        setenv(core::run_pid_variable, std::to_string(getpid()).c_str(), 1);
        prctl(PR_SET_PDEATHSIG, SIGKILL);  // SIGKILL cannot be forwarded, so have the kernel send it when we die.
        close(go[1]);
        char nothing = 0;
        std::ignore = read(go[0], &nothing, 1);
        sigaction(SIGCHLD, &signals.on_child, nullptr);
        sigaction(SIGPIPE, &signals.on_pipe, nullptr);
        sigaction(SIGXFSZ, &signals.on_file_size, nullptr);
        sigprocmask(SIG_SETMASK, &signals.mask, nullptr);
        exec_command(command, variables);
        const int error = errno;
        _exit(write(failure[1], &error, sizeof error) < 0 ? 126 : 127);
    }
    // From here on, no failure may end the command or replace its exit status. Ignore the signals that our output can
    // raise, as when a reader such as `head` has exited.
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);
    if (child.pid > 0 && watcher.before_exec) watcher.before_exec(child.pid);
    for (const int end : {go[0], go[1], failure[1]}) close(end);
    int error = 0;
    if (read(failure[0], &error, sizeof error) > 0) child.start_error = error;
    close(failure[0]);
}

/// Whether to forward a signal. The terminal signals the whole foreground process group, so the command has already
/// received those. The exception is SIGHUP, which goes only to the session leader.
bool meant_for_child(const siginfo_t& received, pid_t child) {
    if (received.si_signo == SIGCHLD) return false;
    if (received.si_code == SI_KERNEL) return received.si_signo == SIGHUP && getsid(0) == getpid();
    return received.si_pid != child;
}

bool asks_to_end(int signal) { return signal == SIGHUP || signal == SIGINT || signal == SIGQUIT || signal == SIGTERM; }

int wait_and_forward(ChildResult& result, const sigset_t& awaited, const ChildWatcher& watcher) {
    const pid_t child = result.pid;
    const auto interval_ns = static_cast<std::uint64_t>(watcher.interval_s * 1e9);
    std::uint64_t next_tick_ns = core::clock_ns() + interval_ns;
    int status = 0;
    // As process 1 of a container, we also have to reap the orphans.
    for (pid_t ended = 0; (ended = waitpid(-1, &status, WNOHANG)) != child && ended >= 0;) {
        if (ended != 0) continue;
        if (const std::uint64_t now_ns = core::clock_ns(); interval_ns != 0 && now_ns >= next_tick_ns) {
            watcher.tick();
            next_tick_ns += ((now_ns - next_tick_ns) / interval_ns + 1) * interval_ns;
        }
        const auto left_ns = static_cast<long>(core::elapsed(core::clock_ns(), next_tick_ns));
        const timespec left{left_ns / 1'000'000'000, left_ns % 1'000'000'000};
        siginfo_t received{};
        if (sigtimedwait(&awaited, &received, interval_ns == 0 ? nullptr : &left) <= 0) continue;
        if (asks_to_end(received.si_signo) && received.si_pid != child) result.interruption = received.si_signo;
        if (meant_for_child(received, child)) kill(child, received.si_signo);
    }
    return status;
}

}  // namespace

ChildResult become(const std::vector<std::string>& command, const Assignments& variables) {
    exec_command(command, variables);
    return {.start_error = errno, .status = status_of_start_error(errno)};
}

ChildResult run_child(const std::vector<std::string>& command, const Assignments& variables,
                      const ChildWatcher& watcher) {
    using Seconds = std::chrono::duration<double>;
    const sigset_t awaited = awaited_signals();
    static const SignalState inherited = take_over_signals(awaited);  // A study runs several commands.
    ChildResult child;
    child.started_at = Seconds(std::chrono::system_clock::now().time_since_epoch()).count();
    const auto start = std::chrono::steady_clock::now();
    start_child(child, command, variables, inherited, watcher);
    const int status = child.pid > 0 ? wait_and_forward(child, awaited, watcher) : 0;
    child.wall_s = Seconds(std::chrono::steady_clock::now() - start).count();
    if (child.start_error != 0) {
        child.status = status_of_start_error(child.start_error);
    } else if (WIFSIGNALED(status)) {
        child.signal = WTERMSIG(status);
        child.status = 128 + child.signal;
    } else {
        child.status = WEXITSTATUS(status);
    }
    return child;
}

int pending_interruption() {
    sigset_t pending;
    sigpending(&pending);
    for (int signal = 1; signal <= SIGTERM; ++signal) {
        if (asks_to_end(signal) && sigismember(&pending, signal) == 1) return signal;
    }
    return 0;
}

void exit_by_signal(int signal) {
    prctl(PR_SET_DUMPABLE, 0);
    std::signal(signal, SIG_DFL);
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, signal);
    sigprocmask(SIG_UNBLOCK, &only, nullptr);
    std::raise(signal);
}

}  // namespace likwid_auto::run
