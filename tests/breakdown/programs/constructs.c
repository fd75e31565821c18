/* Regions whose constructs have known counts. Tests find a line by its comment. */
#include <omp.h>

#include "tests/support/subject.h"

static NOINLINE void phases(void) {
#pragma omp parallel num_threads(2)
    for (int step = 0; step < 5; ++step) {
#pragma omp for schedule(dynamic) /* dynamic */
        for (int i = 0; i < 2; ++i) sleep_ms(1);
#pragma omp single /* single */
        sleep_ms(20);
#pragma omp sections /* sections */
        {
            sleep_ms(1);
#pragma omp section
            sleep_ms(1);
        }
#pragma omp master /* master */
        sleep_ms(10);
#pragma omp barrier
    }
}

static NOINLINE void combined(void) {
#pragma omp parallel for num_threads(2) /* combined */
    for (int i = 0; i < 2; ++i) sleep_ms(10L * i);
}

static NOINLINE void tasks(void) {
#pragma omp parallel num_threads(2)
#pragma omp single
    for (int i = 0; i < 12; ++i) {
#pragma omp task /* each */
        sleep_ms(2);
        if (i % 4 != 0) continue;
#pragma omp task /* fourth */
        sleep_ms(10);
    }
}

static NOINLINE void task_in_taskloop(void) {
#pragma omp parallel num_threads(2)
#pragma omp single
#pragma omp taskloop num_tasks(4) if (0) /* undeferred loop */
    for (int i = 0; i < 4; ++i) {
        for (int j = 0; j < 3; ++j) {
#pragma omp task /* inside */
            sleep_ms(1);
        }
    }
}

static NOINLINE void locks(void) {
    omp_lock_t lock;
    omp_init_lock(&lock);
#pragma omp parallel for ordered num_threads(2) schedule(static, 1)
    for (int i = 0; i < 6; ++i) {
        omp_set_lock(&lock); /* lock */
        omp_unset_lock(&lock);
#pragma omp critical /* critical */
        sleep_ms(0);
#pragma omp ordered /* ordered */
        sleep_ms(10);
    }
    omp_destroy_lock(&lock);
}

static void gaps(void) {
    for (int step = 0; step < 3; ++step) {
        combined();
        sleep_ms(20);
        tasks();
    }
    sleep_ms(30);
}

int main(int argc, char** argv) {
    const struct Scenario scenarios[] = {SCENARIO(phases), SCENARIO(combined),         SCENARIO(tasks), SCENARIO(locks),
                                         SCENARIO(gaps),   SCENARIO(task_in_taskloop), {0, 0}};
    return run_scenario(scenarios, argc, argv);
}
