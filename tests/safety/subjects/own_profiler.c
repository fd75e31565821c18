/* Programs that watch themselves by the means that profilers use. Each works for long enough to be sampled. */
#include <errno.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>

#include "tests/safety/subjects/common.h"
#include "tests/sampling/programs/burn.h"

static DISTINCT void compute(void) {
#pragma omp parallel num_threads(2)
    FOR_CPU_S (0.25) BURN(steps_per_ms);
}

static void plain(void) {
    compute();
    puts("done");
}

static volatile sig_atomic_t ticks;

static void count_tick(int signal) { ticks += signal == SIGPROF; }

static void with_sigprof(void) {
    const struct sigaction action = {.sa_handler = count_tick, .sa_flags = SA_RESTART};
    struct itimerval timer = {{0, 10000}, {0, 10000}};
    REQUIRE(sigaction(SIGPROF, &action, 0) == 0 && setitimer(ITIMER_PROF, &timer, 0) == 0);
    compute();
    const struct itimerval off = {{0, 0}, {0, 0}};
    REQUIRE(setitimer(ITIMER_PROF, &off, &timer) == 0 && timer.it_interval.tv_usec == 10000);
    REQUIRE(ticks > 5 && ticks < 70);
    puts("done");
}

static void without_signals(void) {
    sigset_t all;
    sigfillset(&all);
    REQUIRE(sigprocmask(SIG_BLOCK, &all, 0) == 0);
    compute();
    sigset_t pending;
    REQUIRE(sigemptyset(&pending) == 0 && sigpending(&pending) == 0 && sigisemptyset(&pending));
    puts("done");
}

static void with_perf_event(void) {
    struct perf_event_attr event = {.type = PERF_TYPE_SOFTWARE,
                                    .size = sizeof event,
                                    .config = PERF_COUNT_SW_TASK_CLOCK,
                                    .sample_period = 1000000,
                                    .sample_type = PERF_SAMPLE_IP,
                                    .exclude_kernel = 1};
    const int fd = (int)syscall(SYS_perf_event_open, &event, 0, -1, -1, 0);
    REQUIRE(fd >= 0);
    const struct perf_event_mmap_page* ring =
        mmap(0, 33 * (size_t)getpagesize(), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    REQUIRE(ring != MAP_FAILED);
    compute();
    REQUIRE(ring->data_head / 16 > 150);
    puts("done");
}

static void with_ptrace(void) {
    work(1);
    const pid_t child = fork();
    if (child == 0) {
        if (ptrace(PTRACE_TRACEME, 0, 0, 0) != 0) _exit(errno == EPERM ? 0 : 1);
        raise(SIGSTOP);
        start("traced");
        FOR_CPU_S (0.1) BURN(steps_per_ms);
        stop("traced");
        exit(0);
    }
    int status = 0;
    while (waitpid(child, &status, 0) == child && WIFSTOPPED(status)) {
        REQUIRE(WSTOPSIG(status) == SIGSTOP);
        REQUIRE(ptrace(PTRACE_CONT, child, 0, 0) == 0);
    }
    REQUIRE(WIFEXITED(status) && WEXITSTATUS(status) == 0);
    plain();
}

static void not_dumpable(void) {
    REQUIRE(prctl(PR_SET_DUMPABLE, 0) == 0);
    plain();
}

/* More threads than there is locked memory for. */
static void crowded(void) {
#pragma omp parallel num_threads(8 * sysconf(_SC_NPROCESSORS_ONLN) + 8)
    sleep_ms(300);
    plain();
}

SCENARIOS(SCENARIO(plain), SCENARIO(with_sigprof), SCENARIO(without_signals), SCENARIO(with_perf_event),
          SCENARIO(with_ptrace), SCENARIO(not_dumpable), SCENARIO(crowded))
