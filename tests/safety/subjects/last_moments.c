/* Programs that end while another of their threads is alive, and programs whose signal handlers never return. */
#include <err.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/time.h>

#include "tests/safety/subjects/common.h"

static void (*in_destructor)(void);

__attribute__((destructor)) static void destructor(void) {
    if (in_destructor) in_destructor();
}

static sem_t told;
static pthread_t other;
static atomic_int other_runs;

static void* wait_until_told(void* unused) {
    other_runs = 1;
    while (sem_wait(&told) != 0) {
    }
    return unused;
}

static void start_other(void* (*routine)(void*)) {
    REQUIRE(sem_init(&told, 0, 0) == 0 && pthread_create(&other, 0, routine, 0) == 0);
    while (!other_runs) sleep_ms(1);
    work(10);
}

/* Without us, the process is gone long before this thread could change its status. The test stops the collector, so
 * any wait for it takes 3 s. */
static void* spoil_the_status(void* unused) {
    wait_until_told(unused);
    sleep_ms(1500);
    _exit(66);
}

static void last_words(void) {
    wait_for_test();
    sem_post(&told);
}

static void returns_beside_a_thread(void) {
    start_other(spoil_the_status);
    in_destructor = last_words;
}

static void exits_beside_a_thread(void) {
    returns_beside_a_thread();
    exit(0);
}

static void quits_beside_a_thread(void) {
    start_other(spoil_the_status);
    last_words();
    _exit(0);
}

static void spoil_from_a_timer(union sigval unused) { spoil_the_status(unused.sival_ptr); }

/* The C library starts this thread without pthread_create. */
static void returns_beside_a_timer(void) {
    struct sigevent event = {.sigev_notify = SIGEV_THREAD, .sigev_notify_function = spoil_from_a_timer};
    const struct itimerspec at_once = {{0, 0}, {0, 1}};
    timer_t timer;
    REQUIRE(sem_init(&told, 0, 0) == 0 && timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
    REQUIRE(timer_settime(timer, 0, &at_once, 0) == 0);
    while (!other_runs) sleep_ms(1);
    work(10);
    in_destructor = last_words;
}

static void returns_at_once(void) { start_other(wait_until_told); }

static void work_slowly(void) {
    work(5);
    touch_pages(1000);
    sleep_ms(100);
}

static void work_and_join(void) {
    work_slowly();
    REQUIRE(sem_post(&told) == 0 && pthread_join(other, 0) == 0);
}

static void works_in_a_destructor(void) {
    start_other(wait_until_told);
    in_destructor = work_slowly;
}

static void joins_in_a_destructor(void) {
    start_other(wait_until_told);
    in_destructor = work_and_join;
}

static void crashes_in_a_destructor(void) {
    start_other(wait_until_told);
    in_destructor = abort;
}

static sigjmp_buf back;

static void jump_back(int number) { siglongjmp(back, number); }

static void* after_the_jumps(void* unused) { return unused; }

/* Most of the timeouts come in the middle of a marker call, some of them in a tag's first. */
static void jumps_out_of_markers(void) {
    static volatile int jumps;
    static char tag[4] = "t";
    start("around");
    signal(SIGALRM, jump_back);
    if (sigsetjmp(back, 1)) {
        ++jumps;
        stop("inner"); /* Each of these two may or may not be open. */
        stop(tag);
        mark("between jumps", 1);
    }
    if (jumps < 5000) {
        tag[1] = (char)('0' + jumps / 16 / 64);
        tag[2] = (char)('0' + jumps / 16 % 64);
        ualarm(10 + (unsigned)jumps % 50, 0);
        for (;;) {
            start(tag);
            mark("inner", 1);
            stop(tag);
        }
    }
    stop("around");
    mark("after", 7);
    work(1000);
    run_in_thread(after_the_jumps, 0);
}

static void exit_with_3(int number) {
    (void)number;
    exit(3); /* NOLINT(bugprone-signal-handler): programs do this. */
}

static void exits_out_of_markers(void) {
    work(10);
    signal(SIGALRM, exit_with_3);
    ualarm(2000, 0);
    for (;;) mark("loop", 1);
}

static volatile int refused;

static void mark_in_handler(int number) {
    (void)number;
    /* NOLINTBEGIN(bugprone-signal-handler): programs do this. */
    if (!likwid_markerStartRegion || likwid_markerStartRegion("handler") != 0)
        ++refused;
    else
        likwid_markerStopRegion("handler");
    /* NOLINTEND(bugprone-signal-handler) */
}

static void marks_in_a_handler(void) {
    signal(SIGALRM, mark_in_handler);
    ualarm(1000, 1000);
    while (!refused) mark("loop", 1);
    ualarm(0, 0);
}

/* The C library calls its own exit here, past every hook. */
static void fails_beside_a_thread(void) {
    start_other(wait_until_told);
    errx(4, "giving up");
}

SCENARIOS(SCENARIO(marks_in_a_handler), SCENARIO(fails_beside_a_thread), SCENARIO(returns_beside_a_thread),
          SCENARIO(exits_beside_a_thread), SCENARIO(quits_beside_a_thread), SCENARIO(returns_beside_a_timer),
          SCENARIO(returns_at_once), SCENARIO(works_in_a_destructor), SCENARIO(joins_in_a_destructor),
          SCENARIO(crashes_in_a_destructor), SCENARIO(jumps_out_of_markers), SCENARIO(exits_out_of_markers))
