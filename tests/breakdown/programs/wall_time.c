/* Programs in which a second could be counted twice, or in the wrong place. */
#include <likwid-marker.h>
#include <omp.h>
#include <pthread.h>
#include <signal.h>
#include <sys/prctl.h>

#include "tests/support/subject.h"

static pthread_barrier_t all_four;

static void* left(void* unused) {
#pragma omp parallel num_threads(2)
    {
        pthread_barrier_wait(&all_four);
        sleep_ms(100);
    }
    return unused;
}

static void* right(void* unused) {
#pragma omp parallel num_threads(2)
    {
        pthread_barrier_wait(&all_four);
        sleep_ms(101);
    }
    return unused;
}

static void overlap(void) {
    pthread_t threads[2];
    pthread_barrier_init(&all_four, NULL, 4);
    for (int i = 0; i < 2; ++i) REQUIRE(pthread_create(&threads[i], NULL, i == 0 ? left : right, NULL) == 0);
    for (int i = 0; i < 2; ++i) pthread_join(threads[i], NULL);
    sleep_ms(100);
}

static NOINLINE void pair(long ms) {
#pragma omp parallel num_threads(2)
    sleep_ms(omp_get_thread_num() == 0 ? ms : 0);
}

static NOINLINE void team_of_one(void) {
#pragma omp parallel if (0)
    {
        sleep_ms(100);
        pair(50);
    }
}

static NOINLINE void league(void) {
#pragma omp teams distribute parallel for num_teams(1) thread_limit(2) num_threads(2)
    for (int i = 0; i < 2; ++i) sleep_ms(50);
}

static NOINLINE void target_tasks(void) {
#pragma omp parallel num_threads(2)
#pragma omp single
    for (int i = 0; i < 4; ++i) {
#pragma omp target nowait
        sleep_ms(25);
    }
}

static int slow_sum(int first, int second) {
    sleep_ms(10);
    return first + second;
}
#pragma omp declare reduction(slow_sum:int : omp_out = slow_sum(omp_out, omp_in)) initializer(omp_priv = 0)

static NOINLINE void combiner(void) {
    int sum = 0;
#pragma omp parallel reduction(slow_sum : sum) num_threads(8)
    sum += 1;
    REQUIRE(sum == 8);
}

static NOINLINE void events_off(void) {
    pair(0);
    prctl(PR_TASK_PERF_EVENTS_DISABLE);
#pragma omp parallel num_threads(2)
    touch_pages(500);
}

static void long_marker(void) {
#pragma omp parallel num_threads(2)
    LIKWID_MARKER_START("kernel");
    pair(20);
#pragma omp parallel num_threads(2)
    LIKWID_MARKER_STOP("kernel");
}

static void* die_later(void* started) {
    pthread_barrier_wait(started);
    sleep_ms(100);
    raise(SIGKILL);
    return NULL;
}

static NOINLINE void killed(void) {
    pthread_barrier_t started;
    pthread_barrier_init(&started, NULL, 3);
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, die_later, &started) == 0);
    LIKWID_MARKER_START("all");
#pragma omp parallel num_threads(2)
    {
        pthread_barrier_wait(&started);
        pause();
    }
}

static void busy(void) {
#pragma omp parallel num_threads(2)
    for (struct timespec used = {0, 0}; used.tv_nsec < 100000000;) clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
}

/* With SECOND set, the first region gets slower, and the second takes as long as the first did. */
static NOINLINE void two_regions(void) {
    const int has_second = getenv("SECOND") != NULL;
#pragma omp parallel num_threads(1) /* first */
    sleep_ms(has_second ? 90 : 10);
    if (!has_second) return;
#pragma omp parallel num_threads(1)
    sleep_ms(10);
}

int main(int argc, char** argv) {
    const struct Scenario scenarios[] = {SCENARIO(overlap),
                                         SCENARIO(team_of_one),
                                         SCENARIO(league),
                                         SCENARIO(target_tasks),
                                         SCENARIO(combiner),
                                         SCENARIO(events_off),
                                         SCENARIO(long_marker),
                                         SCENARIO(killed),
                                         SCENARIO(busy),
                                         SCENARIO(two_regions),
                                         {0, 0}};
    return run_scenario(scenarios, argc, argv);
}
