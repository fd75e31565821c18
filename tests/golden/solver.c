/* The program whose runs are stored in this folder. Each scenario fills some part of the report. */
#include <likwid-marker.h>
#include <omp.h>
#include <pthread.h>
#include <signal.h>

#include "tests/support/subject.h"

static void compute_ms(double ms) {
    for (const double end = now_s() + ms / 1000; now_s() < end;) {
    }
}

static NOINLINE void sweep(double ms) {
#pragma omp parallel num_threads(2)
    {
        compute_ms(omp_get_thread_num() == 0 ? ms : ms / 4);
#pragma omp barrier
        compute_ms(omp_get_thread_num() == 0 ? ms / 2 : 0);
    }
}

static NOINLINE void histogram(void) {
#pragma omp parallel num_threads(2)
    for (int i = 0; i < 10; ++i) {
#pragma omp critical
        compute_ms(6);
    }
}

static NOINLINE void refine(int depth) {
#pragma omp parallel num_threads(2)
    {
        if (depth > 0 && omp_get_thread_num() == 0) refine(depth - 1);
        if (depth == 2) sweep(2);
    }
}

static void regions(void) {
    compute_ms(200);
    for (int i = 0; i < 10; ++i) sweep(20);
    histogram();
    refine(2);
}

static void markers(void) {
    LIKWID_MARKER_START("setup <a,\"b\">");
    touch_pages(500);
    LIKWID_MARKER_STOP("setup <a,\"b\">");
    for (int i = 0; i < 6; ++i) {
        LIKWID_MARKER_START("step");
        sweep(10);
#pragma omp parallel num_threads(2)
        {
            LIKWID_MARKER_START("halo");
            touch_pages(20 * (size_t)(omp_get_thread_num() + 1));
            LIKWID_MARKER_STOP("halo");
        }
        LIKWID_MARKER_STOP("step");
    }
}

static void* compress(void* unused) {
    LIKWID_MARKER_START("block");
    compute_ms(60);
    LIKWID_MARKER_STOP("block");
    return unused;
}

static void* watchdog(void* unused) {
    sleep_ms(80);
    return unused;
}

static void threads(void) {
    pthread_t ids[3];
    for (int i = 0; i < 3; ++i) pthread_create(&ids[i], NULL, i == 0 ? watchdog : compress, NULL);
    for (int i = 0; i < 3; ++i) pthread_join(ids[i], NULL);
}

static void ranks(void) {
    const int rank = atoi(getenv("OMPI_COMM_WORLD_RANK"));
    for (int i = 0; i < 4; ++i) sweep(rank == 1 ? 40 : 8);
    if (rank == 2) histogram();
}

static void killed(void) {
    for (int i = 0; i < 3; ++i) sweep(10);
    LIKWID_MARKER_START("never stopped");
#pragma omp parallel num_threads(2)
    {
        sleep_ms(omp_get_thread_num() == 0 ? 30 : 0);
        if (omp_get_thread_num() == 0) raise(SIGKILL);
    }
}

int main(int argc, char** argv) {
    const struct Scenario scenarios[] = {SCENARIO(regions), SCENARIO(markers), SCENARIO(threads),
                                         SCENARIO(ranks),   SCENARIO(killed),  {0}};
    return run_scenario(scenarios, argc, argv);
}
