/* Programs whose regions, locks or tasks are too short to measure in full. */
#include <likwid-marker.h>
#include <omp.h>
#include <stdatomic.h>

#include "tests/sampling/programs/burn.h"

enum { many = 300000 };
static long total;

static DISTINCT void piece(void) { BURN(50); }
static DISTINCT void other_piece(void) { BURN(200); }

/* Each thread has a lock of its own, so that a busy machine cannot make it wait. */
static NOINLINE void locks(void) {
#pragma omp parallel num_threads(2)
    {
        omp_lock_t lock;
        omp_init_lock(&lock);
        for (int i = 0; i < many; ++i) {
            piece();
            omp_set_lock(&lock);
            if (i % 1000 == 0) touch_pages(1);
            omp_unset_lock(&lock);
        }
        omp_destroy_lock(&lock);
    }
}

static NOINLINE void locks_for_a_while(void) {
    FOR_CPU_S (0.4) locks();
}

/* Thread 0 finds the lock taken only once, and prints for how long at least it has then waited. */
static NOINLINE void one_long_wait(void) {
    static atomic_int step;
    omp_lock_t lock;
    omp_init_lock(&lock);
    double asked_s = 0;
    double released_s = 0;
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 0) {
        for (int i = 0; i < many; ++i) {
            if (i == many - 1000) {
                step = 1;
                while (step != 2) piece();
                asked_s = now_s();
                step = 3;
            }
            piece();
            omp_set_lock(&lock);
            omp_unset_lock(&lock);
        }
    } else {
        while (step != 1) sleep_ms(1);
        omp_set_lock(&lock);
        step = 2;
        while (step != 3) sleep_ms(1);
        sleep_ms(400);
        released_s = now_s();
        omp_unset_lock(&lock);
    }
    fprintf(stderr, "%f\n", released_s - asked_s);
}

static void walk(int depth) { /* NOLINT(misc-no-recursion) */
    if (depth == 4) LIKWID_MARKER_START("leaves");
    if (depth == 4) LIKWID_MARKER_STOP("leaves");
    if (depth == 0) {
#pragma omp critical
        ++total;
        return;
    }
    for (int child = 0; child < 2; ++child) {
#pragma omp task
        walk(depth - 1);
    }
#pragma omp taskwait
}

static NOINLINE void tree(void) {
#pragma omp parallel num_threads(2)
#pragma omp single nowait
    walk(16);
    printf("%ld\n", total);
}

static NOINLINE void faulting(int call) {
#pragma omp parallel num_threads(1)
    if (call % 100 == 99) touch_pages(1);
}

static NOINLINE void short_regions(void) {
    for (int call = 0; call < 20000; ++call) faulting(call);
}

static NOINLINE void left_out(int has_marker) {
#pragma omp parallel num_threads(2)
    {
        for (int i = 0; i < 200; ++i) other_piece();
#pragma omp barrier
        if (has_marker) {
            LIKWID_MARKER_START("inner");
            LIKWID_MARKER_STOP("inner");
        }
    }
}

static NOINLINE void kept(void) {
#pragma omp parallel num_threads(2)
    piece();
}

static NOINLINE void nesting(void) {
    LIKWID_MARKER_START("outer");
    for (int call = 0; call < 2000; ++call) {
        if (call == 1) sleep_ms(100); /* The collector names the regions. */
        left_out(call % 4 == 0);
        if (call % 10 == 0) kept();
    }
    LIKWID_MARKER_STOP("outer");
}

static NOINLINE void killed_in_first_region(void) {
#pragma omp parallel num_threads(3)
    if (omp_get_thread_num() == 0) {
        sleep_ms(20);
        _exit(0);
    }
}

int main(int argc, char** argv) {
    static const struct Scenario scenarios[] = {
        SCENARIO(locks),         SCENARIO(locks_for_a_while), SCENARIO(one_long_wait),          SCENARIO(tree),
        SCENARIO(short_regions), SCENARIO(nesting),           SCENARIO(killed_in_first_region), {0}};
    return run_scenario(scenarios, argc, argv);
}
