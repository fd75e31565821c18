/* Parallel regions of every shape. Each is alone in its function, and named after it. */
#include <omp.h>

#include "tests/support/subject.h"

static long total;

static void add(long amount) { __atomic_fetch_add(&total, amount, __ATOMIC_RELAXED); }

NOINLINE static void first_nap(void) {
#pragma omp parallel num_threads(3)
    sleep_ms(50);
}

NOINLINE static void second_nap(void) {
#pragma omp parallel num_threads(3)
    sleep_ms(50);
}

/* Prints the seconds that each of the two regions took, by the program's own clock. */
static void idle_gaps(void) {
    void (*const naps[])(void) = {first_nap, second_nap};
    for (int i = 0; i < 2; ++i) {
        const double start = now_s();
        naps[i]();
        printf("%.9f ", now_s() - start);
        sleep_ms(250);
    }
}

NOINLINE static void team_of_four(void) {
#pragma omp parallel num_threads(4)
    add(1);
}

NOINLINE static void team_of_two(void) {
#pragma omp parallel num_threads(2)
    add(1);
}

static void alternate(void) {
    const char* rounds = getenv("ROUNDS");
    for (int round = atoi(rounds ? rounds : "1"); round > 0; --round) {
        team_of_four();
        team_of_two();
    }
}

static inline __attribute__((always_inline)) void inlined_twice(void) {
#pragma omp parallel num_threads(2) /* The test looks for this line. */
    add(2);
}

NOINLINE static void contended_critical(void) {
#pragma omp parallel num_threads(3)
    for (int i = 0; i < 1000; ++i) {
#pragma omp critical
        ++total;
    }
}

NOINLINE static void with_taskloop(void) {
#pragma omp parallel num_threads(2)
#pragma omp single
#pragma omp taskloop
    for (int i = 0; i < 100; ++i) add(i);
}

NOINLINE static void cancelled(void) {
#pragma omp parallel num_threads(3)
    {
        if (omp_get_thread_num() == 1) {
#pragma omp cancel parallel
        }
#pragma omp barrier
    }
}

static void shapes(void) {
    team_of_two(); /* Its region is a tail call. */
    inlined_twice();
    contended_critical();
    inlined_twice();
    with_taskloop();
    cancelled();
    cancelled();
}

NOINLINE static void conditional(int parallel) {
#pragma omp parallel num_threads(2) if (parallel)
    add(1);
}

NOINLINE static void one_thread(void) {
#pragma omp parallel num_threads(1)
    add(1);
}

static void serialised(void) {
    for (volatile int i = 0; i < 5; i = i + 1) conditional(i < 2);
    one_thread();
}

NOINLINE static void inner(void) {
#pragma omp parallel num_threads(2)
    {
        touch_pages(500);
        sleep_ms(100);
    }
}

NOINLINE static void outer(void) {
#pragma omp parallel num_threads(2)
    inner();
}

static void nested(void) {
    omp_set_max_active_levels(2);
    outer();
}

static void nested_inactive(void) {
    omp_set_max_active_levels(1);
    outer();
}

NOINLINE static void descend(int depth) {
#pragma omp parallel num_threads(1)
    {
        sleep_ms(20);
        if (depth > 1) descend(depth - 1);
    }
}

static void recursive(void) { descend(5); }

NOINLINE static void in_task(void) {
#pragma omp parallel num_threads(2)
#pragma omp single nowait
    for (int i = 0; i < 3; ++i) {
#pragma omp task
        team_of_two();
    }
}

NOINLINE static void league(void) {
#pragma omp teams num_teams(2) thread_limit(1)
    one_thread();
}

static void target_nowait(void) {
    int answer = 0;
#pragma omp target nowait map(tofrom : answer)
    answer = 42;
#pragma omp taskwait
    add(answer);
    team_of_two();
}

#define LOOP(name, clause) \
    NOINLINE static void name(void) { _Pragma(#clause) for (long i = 0; i < 100; ++i) add(i); }
/* clang-format off */
LOOP(loop_static, omp parallel for num_threads(2) schedule(static, 3))
LOOP(loop_dynamic, omp parallel for num_threads(2) schedule(monotonic : dynamic))
LOOP(loop_guided, omp parallel for num_threads(2) schedule(monotonic : guided))
LOOP(loop_runtime, omp parallel for num_threads(2) schedule(monotonic : runtime))
LOOP(loop_any_dynamic, omp parallel for num_threads(2) schedule(nonmonotonic : dynamic))
LOOP(loop_any_guided, omp parallel for num_threads(2) schedule(nonmonotonic : guided))
LOOP(loop_any_runtime, omp parallel for num_threads(2) schedule(nonmonotonic : runtime))
LOOP(loop_default_runtime, omp parallel for num_threads(2) schedule(runtime))
/* clang-format on */

NOINLINE static void sections(void) {
#pragma omp parallel sections num_threads(2)
    {
#pragma omp section
        add(3);
#pragma omp section
        add(4);
    }
}

NOINLINE static void task_reduction(void) {
    long sum = 0;
#pragma omp parallel num_threads(2) reduction(task, + : sum)
    {
#pragma omp task in_reduction(+ : sum)
        sum += 21;
    }
    add(sum);
}

NOINLINE static void ordered_loops(void) {
    static long chain[20][20];
    long copied = 0;
#pragma omp parallel num_threads(2) firstprivate(copied)
    {
#pragma omp single copyprivate(copied)
        copied = 7;
#pragma omp for ordered schedule(dynamic)
        for (int i = 0; i < 10; ++i) {
#pragma omp ordered
            total = total * 2 + i + copied;
        }
#pragma omp for ordered(2)
        for (int i = 1; i < 20; ++i) {
            for (int j = 1; j < 20; ++j) {
#pragma omp ordered depend(sink : i - 1, j) depend(sink : i, j - 1)
                chain[i][j] = chain[i - 1][j] + chain[i][j - 1] + 1;
#pragma omp ordered depend(source)
            }
        }
    }
    add(chain[19][19]);
}

static void constructs(void) {
    void (*const all[])(void) = {loop_static,      loop_dynamic,    loop_guided,      loop_runtime,
                                 loop_any_dynamic, loop_any_guided, loop_any_runtime, loop_default_runtime,
                                 sections,         task_reduction,  ordered_loops};
    for (size_t i = 0; i < sizeof all / sizeof *all; ++i) all[i]();
}

NOINLINE static void touch_by_number(int scale) {
#pragma omp parallel num_threads(3)
    touch_pages((size_t)(omp_get_thread_num() + 1) * (size_t)scale);
}

static void faults(void) {
    team_of_four();
    touch_by_number(1000);
}

/* After many short calls, the profiler counts faults without system calls. One call then takes too many faults for
 * that method, and the profiler has to go back to reading the counter. */
static void faults_after_short_calls(void) {
    for (int call = 0; call < 900; ++call) touch_by_number(call == 450 ? 1000 : 1);
}

NOINLINE static void touch_alone(void) {
#pragma omp parallel num_threads(1)
    touch_pages(1);
}

static void many_short_calls(void) {
    for (int call = 0; call < 20000; ++call) touch_by_number(1);
    for (int call = 0; call < 20000; ++call) touch_alone();
}

NOINLINE static void from_solver(void) {
    team_of_two();
    add(1);
}

NOINLINE static void from_checker(void) {
    team_of_two();
    add(2);
}

static void two_callers(void) {
    for (int i = 0; i < 3; ++i) from_solver();
    from_checker();
}

int main(int argc, char** argv) {
    const struct Scenario scenarios[] = {SCENARIO(idle_gaps),
                                         SCENARIO(alternate),
                                         SCENARIO(shapes),
                                         SCENARIO(serialised),
                                         SCENARIO(nested),
                                         SCENARIO(nested_inactive),
                                         SCENARIO(recursive),
                                         SCENARIO(in_task),
                                         SCENARIO(league),
                                         SCENARIO(target_nowait),
                                         SCENARIO(constructs),
                                         SCENARIO(faults),
                                         SCENARIO(faults_after_short_calls),
                                         SCENARIO(two_callers),
                                         SCENARIO(many_short_calls),
                                         {0, 0}};
    run_scenario(scenarios, argc, argv);
    printf("%ld\n", total);
    return 0;
}
