/* Scenarios in which it is known where the CPU time goes. The tests find lines by the comments at their ends. */
#include <fcntl.h>
#include <likwid-marker.h>
#include <math.h>
#include <omp.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>

#include "tests/sampling/programs/burn.h"

static volatile double sink;

// clang-format off
static DISTINCT void large(unsigned long steps) { BURN(steps); } /* large */
static DISTINCT void medium(unsigned long steps) { BURN(steps); } /* medium */
static DISTINCT void small(unsigned long steps) { BURN(steps); } /* small */
static inline __attribute__((always_inline)) void inlined(unsigned long steps) { BURN(steps); } /* inlined */
// clang-format on

static DISTINCT void mixture(void) {
#pragma omp parallel num_threads(2)
    FOR_CPU_S (2) {
        large(24 * steps_per_ms);
        medium(12 * steps_per_ms);
        small(4 * steps_per_ms);
    }
}

static DISTINCT void left(unsigned long steps) {
#pragma omp parallel num_threads(2)
    large(steps);
}

static DISTINCT void right(unsigned long steps) {
#pragma omp parallel num_threads(2)
    medium(steps);
}

/* The phases take from about 2 microseconds to 2 ms. */
static void alternating(void) {
    for (unsigned long steps = steps_per_ms / 500; steps <= 2 * steps_per_ms; steps *= 10) {
        FOR_CPU_S (0.25) {
            left(steps);
            right(steps);
            small(steps);
        }
    }
}

static DISTINCT void uneven(void) {
    for (int call = 0; call < 10; ++call) {
#pragma omp parallel num_threads(2)
        {
            small(15 * steps_per_ms);
            if (omp_get_thread_num() == 1) large(60 * steps_per_ms);
        }
    }
}

static DISTINCT void queueing(void) {
#pragma omp parallel num_threads(2)
    for (int call = 0; call < 40; ++call) {
#pragma omp critical
        large(8 * steps_per_ms);
    }
}

static DISTINCT void stretches(void) {
#pragma omp parallel num_threads(2)
    for (int call = 0; call < 10; ++call) {
        large(20 * steps_per_ms); /* first stretch */
#pragma omp barrier
        BURN(10 * steps_per_ms); /* second stretch */
#pragma omp barrier
    }
}

static DISTINCT void waves(void) {
    FOR_CPU_S (0.5) {
        for (int i = 0; i < 100000; ++i) sink = sin(sink + i); /* calls sin */
    }
}

static void serial_first(void) {
    waves();
    left(steps_per_ms);
}

/* The same, while three other processes want its CPU. */
static void crowded_first(void) {
    cpu_set_t all;
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    REQUIRE(sched_getaffinity(0, sizeof all, &all) == 0 && sched_setaffinity(0, sizeof one, &one) == 0);
    const pid_t parent = getpid();
    pid_t others[3];
    for (int i = 0; i < 3; ++i) {
        REQUIRE((others[i] = fork()) >= 0);
        if (others[i] != 0) continue;
        while (getppid() == parent) sink = 0;
        _exit(0);
    }
    waves();
    for (int i = 0; i < 3; ++i) REQUIRE(kill(others[i], SIGKILL) == 0);
    REQUIRE(sched_setaffinity(0, sizeof all, &all) == 0);
    left(steps_per_ms);
}

static DISTINCT void host(void) {
    FOR_CPU_S (0.5) inlined(steps_per_ms);
    __asm__ volatile("");
}

static void serial_between(void) {
    left(steps_per_ms);
    host();
    right(steps_per_ms);
}

static void* worker(void* unused) {
    FOR_CPU_S (0.3) medium(steps_per_ms);
    return unused;
}

static void markers_and_threads(void) {
    pthread_t thread;
    LIKWID_MARKER_START("outer");
    REQUIRE(pthread_create(&thread, NULL, worker, NULL) == 0);
    FOR_CPU_S (0.3) large(steps_per_ms);
    LIKWID_MARKER_START("inner");
    FOR_CPU_S (0.3) small(steps_per_ms);
    LIKWID_MARKER_STOP("inner");
    LIKWID_MARKER_STOP("outer");
    REQUIRE(pthread_join(thread, NULL) == 0);
}

static void* brief(void* unused) {
    medium(steps_per_ms / 2);
    return unused;
}

static void brief_threads(void) {
    for (int round = 0; round < 500; ++round) {
        pthread_t thread;
        REQUIRE(pthread_create(&thread, NULL, brief, NULL) == 0 && pthread_join(thread, NULL) == 0);
        large(steps_per_ms / 2);
    }
}

static void in_kernel(void) {
    static char buffer[1 << 20];
    const int zeros = open("/dev/zero", O_RDONLY);
    LIKWID_MARKER_START("reading");
    FOR_CPU_S (0.5) REQUIRE(read(zeros, buffer, sizeof buffer) > 0);
    LIKWID_MARKER_STOP("reading");
    LIKWID_MARKER_START("sleeping");
    sleep_ms(300);
    LIKWID_MARKER_STOP("sleeping");
}

static DISTINCT void large_frame(void) {
    volatile char array[100000];
    array[0] = 1;
    FOR_CPU_S (0.3) small(steps_per_ms);
    array[1] = array[0];
}

static void deep_stack(void) {
    LIKWID_MARKER_START("deep");
    large_frame();
    LIKWID_MARKER_STOP("deep");
}

static void no_region(void) {
    FOR_CPU_S (0.3) large(steps_per_ms);
}

static DISTINCT void killed(void) {
#pragma omp parallel num_threads(2)
    {
        FOR_CPU_S (0.4) large(steps_per_ms);
#pragma omp barrier
        raise(SIGKILL);
    }
}

int main(int argc, char** argv) {
    static const struct Scenario scenarios[] = {
        SCENARIO(mixture),        SCENARIO(alternating),         SCENARIO(uneven),
        SCENARIO(queueing),       SCENARIO(stretches),           SCENARIO(serial_first),
        SCENARIO(serial_between), SCENARIO(markers_and_threads), SCENARIO(brief_threads),
        SCENARIO(in_kernel),      SCENARIO(deep_stack),          SCENARIO(no_region),
        SCENARIO(killed),         SCENARIO(crowded_first),       {0, 0}};
    return run_scenario(scenarios, argc, argv);
}
