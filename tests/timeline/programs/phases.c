/* Programs whose events, and whose course over time, are known. */
#include <likwid-marker.h>
#include <omp.h>
#include <pthread.h>
#include <signal.h>

#include "tests/support/subject.h"

NOINLINE static void uneven(void) {
#pragma omp parallel num_threads(2)
    {
        LIKWID_MARKER_START("own");
        sleep_ms(1 + 2 * omp_get_thread_num());
        LIKWID_MARKER_STOP("own");
#pragma omp barrier
#pragma omp critical
        sleep_ms(1);
    }
}

NOINLINE static void tasks(void) {
#pragma omp parallel num_threads(2)
#pragma omp single
    for (int i = 0; i < 6; ++i) {
#pragma omp task
        sleep_ms(1);
    }
}

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static void* helper(void* nothing) {
    pthread_mutex_lock(&mutex);
    pthread_mutex_unlock(&mutex);
    sleep_ms(5);
    return nothing;
}

static void everything(void) {
    for (int i = 0; i < 10; ++i) {
        LIKWID_MARKER_START("step");
        uneven();
        tasks();
        LIKWID_MARKER_STOP("step");
    }
    pthread_t thread;
    pthread_mutex_lock(&mutex);
    REQUIRE(pthread_create(&thread, NULL, helper, NULL) == 0);
    sleep_ms(20);
    pthread_mutex_unlock(&mutex);
    pthread_join(thread, NULL);
}

/* Serial, and then a team that works while 64 MiB are in use, and then one in which a thread only waits. */
static void phases(void) {
    const size_t bytes = (size_t)64 << 20;
    LIKWID_MARKER_START("serial");
    sleep_ms(200);
    LIKWID_MARKER_STOP("serial");
    char* memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    REQUIRE(memory != MAP_FAILED);
#pragma omp parallel num_threads(2)
    sleep_ms(200);
    munmap(memory, bytes);
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 0) sleep_ms(200);
}

/* Far more events than 1 MiB holds. */
static void flood(void) {
    for (int i = 0; i < 400000; ++i) {
        LIKWID_MARKER_START("often");
        LIKWID_MARKER_STOP("often");
    }
    LIKWID_MARKER_START("last");
    LIKWID_MARKER_STOP("last");
}

static void killed(void) {
    for (int i = 0; i < 5; ++i) uneven();
#pragma omp parallel num_threads(2)
    {
#pragma omp barrier
        sleep_ms(30);
        raise(SIGKILL);
    }
}

/* 0.1 s of serial code, 0.2 s that the threads share, and 0.1 s that one thread does while the others wait. */
static void amdahl(void) {
    sleep_ms(100);
#pragma omp parallel
    sleep_ms(200 / omp_get_num_threads());
#pragma omp parallel
    if (omp_get_thread_num() == 0) sleep_ms(100);
    printf("%d threads\n", omp_get_max_threads());
}

int main(int argc, char** argv) {
    static const struct Scenario scenarios[] = {SCENARIO(everything), SCENARIO(phases), SCENARIO(flood),
                                                SCENARIO(killed),     SCENARIO(amdahl), {0, 0}};
    return run_scenario(scenarios, argc, argv);
}
