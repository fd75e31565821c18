/* Programs whose time goes to a known place. With MENDED, the unbalanced loop gets a dynamic schedule. */
#include <pthread.h>

#include "tests/support/subject.h"

static NOINLINE void sweep(void) {
#ifndef MENDED
#pragma omp parallel for num_threads(2) schedule(static)
#else
#pragma omp parallel for num_threads(2) schedule(dynamic, 1)
#endif
    for (int i = 0; i < 4; i++) sleep_ms(i < 2 ? 100 : 10);
}

static NOINLINE void even(long ms) {
#pragma omp parallel num_threads(2)
    sleep_ms(ms);
}

static void imbalance(void) {
    for (int step = 0; step < 2; step++) sweep();
}

static void serial(void) {
    even(10);
    sleep_ms(200);
}

static void* worker(void* argument) {
    sleep_ms(200);
    return argument;
}

static void pthreads(void) {
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, worker, NULL) == 0);
    pthread_join(thread, NULL);
}

__attribute__((weak)) void likwid_auto_collection_stop(void);

static void paused(void) {
    even(10);
    REQUIRE(likwid_auto_collection_stop != NULL);
    likwid_auto_collection_stop();
    even(200);
}

static void until_stopped(void) {
    while (access("stop", F_OK) != 0) even(10);
}

int main(int argc, char** argv) {
    const struct Scenario scenarios[] = {SCENARIO(imbalance), SCENARIO(serial),        SCENARIO(pthreads),
                                         SCENARIO(paused),    SCENARIO(until_stopped), {0, 0}};
    return run_scenario(scenarios, argc, argv);
}
