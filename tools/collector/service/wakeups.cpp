#include "tools/collector/service/wakeups.h"

#include <sys/file.h>
#include <sys/time.h>

#include <csignal>
#include <system_error>
#include <thread>

#include "core/base/system.h"

namespace likwid_auto::collector {
namespace {

core::Mailbox* rung_mailbox = nullptr;
std::atomic<bool> abandoned{false};
std::atomic<bool> told_to_end{false};

void ring() {
    ++rung_mailbox->doorbell;
    core::futex_wake(rung_mailbox->doorbell);
}

void handle(int number, void (*handler)(int)) {
    struct sigaction action {};
    action.sa_handler = handler;
    action.sa_flags = SA_RESTART;
    sigaction(number, &action, nullptr);
}

void set_timer(suseconds_t interval_us) {
    const itimerval timer{{0, interval_us}, {0, interval_us}};
    core::system_call(SYS_setitimer, ITIMER_REAL, &timer, nullptr);
}

/// The application's mapping holds a lock. This needs no pidfd, sees an exec, and is not fooled by a reused pid.
/// Where a sandbox's kernel has dropped the lock already, or we may have no thread, the collector's polling has to do.
void watch_lock(int record_fd) try {
    if (core::system_call(SYS_flock, record_fd, LOCK_SH | LOCK_NB) == 0 || errno != EWOULDBLOCK) return;
    std::thread([record_fd] {
        abandoned = flock(record_fd, LOCK_SH) == 0;
        ring();
    }).detach();
} catch (const std::system_error&) {
    return;
}

}  // namespace

void start_wakeups(core::Mailbox& mailbox, int record_fd) {
    rung_mailbox = &mailbox;
    // A batch system sends these to every process of a job. The application may handle them and go on, so we do too.
    for (const int number : {SIGTERM, SIGINT, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGXCPU}) {
        handle(number, [](int) {
            told_to_end = true;
            ring();
        });
    }
    handle(SIGALRM, [](int) { ++rung_mailbox->heartbeat; });
    handle(SIGPIPE, SIG_IGN);
    handle(SIGXFSZ, SIG_IGN);

    watch_lock(record_fd);
    sigset_t none;
    sigemptyset(&none);
    pthread_sigmask(SIG_SETMASK, &none, nullptr);
}

bool record_abandoned() { return abandoned; }

bool take_termination_notice() { return told_to_end.exchange(false); }

Heartbeat::Heartbeat() { set_timer(100'000); }

Heartbeat::~Heartbeat() { set_timer(0); }

}  // namespace likwid_auto::collector
