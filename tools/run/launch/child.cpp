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

#include "core/record/launcher_protocol.h"

namespace likwid_auto::run {
namespace {

/// What the launcher inherited, and the command must inherit too.
struct SignalState {
    sigset_t mask{};
    struct sigaction on_child {};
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
    sigprocmask(SIG_BLOCK, &awaited, &before.mask);
    return before;
}

/// Returns only if the command cannot be started.
void exec_command(std::vector<std::string> command, const Assignments& variables, const SignalState& signals) {
    for (const auto& [name, value] : variables) setenv(name.c_str(), value.c_str(), 1);
    setenv(core::run_pid_variable, std::to_string(getpid()).c_str(), 1);
    prctl(PR_SET_PDEATHSIG, SIGKILL);  // SIGKILL cannot be forwarded, so have the kernel send it when we die.
    sigaction(SIGCHLD, &signals.on_child, nullptr);
    sigprocmask(SIG_SETMASK, &signals.mask, nullptr);
    std::vector<char*> arguments(command.size() + 1);
    for (std::size_t i = 0; i < command.size(); ++i) arguments[i] = command[i].data();
    execvp(arguments[0], arguments.data());
    // execvp gives EACCES instead of ENOENT if any folder on the PATH is unreadable.
    if (errno == EACCES && command[0].find('/') == std::string::npos) errno = ENOENT;
}

void start_child(ChildResult& child, const std::vector<std::string>& command, const Assignments& variables,
                 const SignalState& signals) {
    std::array<int, 2> failure{};
    if (pipe2(failure.data(), O_CLOEXEC) != 0) {
        child.start_error = errno;
        return;
    }
    child.pid = fork();
    if (child.pid < 0) child.start_error = errno;
    if (child.pid == 0) {
        exec_command(command, variables, signals);
        const int error = errno;
        _exit(write(failure[1], &error, sizeof error) < 0 ? 126 : 127);
    }
    close(failure[1]);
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

int wait_and_forward(pid_t child, const sigset_t& awaited) {
    int status = 0;
    // As process 1 of a container, we also have to reap the orphans.
    for (pid_t ended = 0; (ended = waitpid(-1, &status, WNOHANG)) != child && ended >= 0;) {
        if (ended != 0) continue;
        siginfo_t received{};
        if (sigwaitinfo(&awaited, &received) > 0 && meant_for_child(received, child)) kill(child, received.si_signo);
    }
    return status;
}

}  // namespace

ChildResult run_child(const std::vector<std::string>& command, const Assignments& variables) {
    using Seconds = std::chrono::duration<double>;
    const sigset_t awaited = awaited_signals();
    const SignalState inherited = take_over_signals(awaited);
    ChildResult child;
    child.started_at = Seconds(std::chrono::system_clock::now().time_since_epoch()).count();
    const auto start = std::chrono::steady_clock::now();
    start_child(child, command, variables, inherited);
    const int status = child.pid > 0 ? wait_and_forward(child.pid, awaited) : 0;
    child.wall_s = Seconds(std::chrono::steady_clock::now() - start).count();
    if (child.start_error != 0) {
        child.status = child.start_error == ENOENT ? 127 : 126;
    } else if (WIFSIGNALED(status)) {
        child.signal = WTERMSIG(status);
        child.status = 128 + child.signal;
    } else {
        child.status = WEXITSTATUS(status);
    }
    return child;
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
