/* Regions of two threads, in which one thread makes the other wait in a known construct.
 *
 * The program times the intervals in which a thread is certainly working, and those in which it is certainly waiting.
 * Other load on the machine can only add time outside these intervals, so their sums are lower bounds for the
 * profiler's numbers. It prints the scenario's wall time, and then a line for each thread with its sum for each
 * Activity. */
#include <omp.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#include "tests/support/subject.h"

/* ANY_BARRIER is for waits that may count as either an inner or the closing barrier. */
enum Activity { WORK, INNER_BARRIER, CLOSING_BARRIER, ANY_BARRIER, LOCK, ACTIVITIES };

static struct Thread {
    pid_t id;
    clockid_t cpu_clock;
    atomic_uint steps; /* It goes up when work begins and when it ends, so it is odd while the thread works. */
    double work_began;
    double seconds[ACTIVITIES];
} threads[2];

static int is_first(void) { return omp_get_thread_num() == 0; }
static struct Thread* self(void) { return &threads[omp_get_thread_num()]; }
static struct Thread* other(void) { return &threads[1 - omp_get_thread_num()]; }

static void begin_work(void) {
    if (self()->id == 0) {
        self()->id = gettid();
        REQUIRE(pthread_getcpuclockid(pthread_self(), &self()->cpu_clock) == 0);
    }
    self()->work_began = now_s();
    ++self()->steps;
}

static void end_work(void) {
    ++self()->steps;
    self()->seconds[WORK] += now_s() - self()->work_began;
}

static void work(void) {
    begin_work();
    sleep_ms(3);
    end_work();
}

static void work_until(const atomic_int* flag) {
    begin_work();
    while (!*flag) sleep_ms(1);
    end_work();
}

static long long cpu_ns(const struct Thread* thread) {
    struct timespec used;
    REQUIRE(clock_gettime(thread->cpu_clock, &used) == 0);
    return used.tv_sec * 1000000000LL + used.tv_nsec;
}

/* Outside its work, a thread that sleeps or keeps running can only be waiting in the OpenMP runtime. Getting there
 * takes microseconds, so a thread that has run between ten pairs of our polls is spinning. */
static int is_seen_waiting(const struct Thread* thread) {
    const unsigned steps = thread->steps;
    if (steps == 0 || steps % 2 != 0) return 0;
    for (int runs = 0; runs < 10 && thread->steps == steps && task_state(thread->id) != 'S';) {
        const long long before = cpu_ns(thread);
        sleep_ms(1);
        runs += cpu_ns(thread) != before;
    }
    return thread->steps == steps;
}

/* The other thread must work at least once in the region first, which tells its wait from the one for the region. */
static void work_until_other_waits(void) {
    begin_work();
    while (!is_seen_waiting(other())) sleep_ms(1);
    end_work();
}

/* The scenario says what the other thread is going to wait for, and must not let it go on before this returns. */
static void keep_other_waiting(enum Activity activity) {
    work_until_other_waits();
    begin_work();
    const double start = now_s();
    sleep_ms(20);
    other()->seconds[activity] += now_s() - start;
    end_work();
}

/* Barriers. Each scenario has one long wait, so that no other wait can make up for a hook that is missing. The work
 * after it shows whether the wait has ended in the profiler's eyes too. */

NOINLINE static void uneven(int slow_thread) {
    threads[0].steps = threads[1].steps = 0;
#pragma omp parallel num_threads(2)
    {
        work();
        if (omp_get_thread_num() == slow_thread) keep_other_waiting(CLOSING_BARRIER);
    }
}

static void same_thread_slow(void) {
    for (int call = 0; call < 4; ++call) uneven(0);
}

static void slow_thread_changes(void) {
    for (int call = 0; call < 4; ++call) uneven(call % 2);
}

NOINLINE static void explicit_barrier(void) {
#pragma omp parallel num_threads(2)
    {
        work();
        if (is_first()) keep_other_waiting(INNER_BARRIER);
#pragma omp barrier
        work();
    }
}

NOINLINE static void static_loop(void) {
#pragma omp parallel num_threads(2)
    {
        work();
#pragma omp for schedule(static)
        for (int i = 0; i < 2; ++i) {
            if (i == 1) keep_other_waiting(INNER_BARRIER);
        }
        work();
    }
}

NOINLINE static void dynamic_loop(void) {
#pragma omp parallel num_threads(2)
    {
        work();
#pragma omp for schedule(dynamic)
        for (int i = 0; i < 2; ++i) {
            if (i == 1) keep_other_waiting(INNER_BARRIER);
        }
        work();
    }
}

NOINLINE static void sections(void) {
#pragma omp parallel num_threads(2)
    {
        work();
#pragma omp sections
        { keep_other_waiting(INNER_BARRIER); }
        work();
    }
}

NOINLINE static void single(void) {
#pragma omp parallel num_threads(2)
    {
        work();
#pragma omp single
        keep_other_waiting(INNER_BARRIER);
        work();
    }
}

NOINLINE static void copyprivate(void) {
#pragma omp parallel num_threads(2)
    {
        work();
        int copied = 0;
#pragma omp single copyprivate(copied)
        {
            keep_other_waiting(INNER_BARRIER);
            copied = 1;
        }
        REQUIRE(copied == 1);
        work();
    }
}

NOINLINE static void reduction(void) {
    int sum = 0;
#pragma omp parallel num_threads(2)
    {
        work();
#pragma omp for schedule(static) reduction(+ : sum)
        for (int i = 0; i < 2; ++i) {
            if (i == 1) keep_other_waiting(INNER_BARRIER);
            ++sum;
        }
        work();
    }
    REQUIRE(sum == 2);
}

/* Locks. The first thread always has the lock, or the turn, before the second one asks for it. */

static atomic_int locked;

static void before_locking(void) {
    work();
    if (!is_first()) work_until(&locked);
}

static void while_locked(void) {
    locked = 1;
    if (is_first()) keep_other_waiting(LOCK);
    work();
}

NOINLINE static void critical(void) {
#pragma omp parallel num_threads(2)
    {
        before_locking();
#pragma omp critical
        while_locked();
    }
}

NOINLINE static void named_critical(void) {
#pragma omp parallel num_threads(2)
    {
        before_locking();
#pragma omp critical(named)
        while_locked();
    }
}

NOINLINE static void locks(void) {
    omp_lock_t lock;
    omp_init_lock(&lock);
#pragma omp parallel num_threads(2)
    {
        before_locking();
        omp_set_lock(&lock);
        while_locked();
        omp_unset_lock(&lock);
    }
    omp_destroy_lock(&lock);
}

NOINLINE static void nested_locks(void) {
    omp_nest_lock_t lock;
    omp_init_nest_lock(&lock);
#pragma omp parallel num_threads(2)
    {
        before_locking();
        omp_set_nest_lock(&lock);
        omp_set_nest_lock(&lock);
        while_locked();
        omp_unset_nest_lock(&lock);
        omp_unset_nest_lock(&lock);
    }
    omp_destroy_nest_lock(&lock);
}

NOINLINE static void ordered(void) {
#pragma omp parallel num_threads(2)
#pragma omp for ordered schedule(static, 1) nowait
    for (int i = 0; i < 2; ++i) {
        before_locking();
#pragma omp ordered
        while_locked();
    }
}

/* An iteration that skips its ordered part still waits for its turn. */
NOINLINE static void ordered_skipped(void) {
#pragma omp parallel num_threads(2)
    {
#pragma omp for ordered schedule(static, 1) nowait
        for (int i = 0; i < 2; ++i) {
            before_locking();
            if (i == 1) continue;
#pragma omp ordered
            while_locked();
        }
        work();
    }
}

NOINLINE static void doacross(void) {
#pragma omp parallel num_threads(2)
#pragma omp for ordered(1) schedule(static, 1) nowait
    for (int i = 0; i < 2; ++i) {
        before_locking();
#pragma omp ordered depend(sink : i - 1)
        while_locked();
#pragma omp ordered depend(source)
    }
}

/* The second thread tests a lock that is taken, and goes on working without it. */
NOINLINE static void failed_tests(void) {
    omp_lock_t lock;
    omp_init_lock(&lock);
    omp_set_lock(&lock);
#pragma omp parallel num_threads(2)
    for (int i = 0; i < 3; ++i) {
        if (!is_first()) REQUIRE(!omp_test_lock(&lock));
        work();
    }
    omp_unset_lock(&lock);
    omp_destroy_lock(&lock);
}

/* Tasks. A scenario creates its first task only once the other thread waits, because LLVM's runtime may fail to wake
 * a thread that is just falling asleep. */

static atomic_int taken;

/* Works until the other thread has begun a task that sets the flag. The runtime may wake that thread before the task
 * is queued, and then it sleeps on until another is. */
static void work_until_begun(const atomic_int* flag) {
    begin_work();
    for (int ms = 1; !*flag; ++ms) {
        sleep_ms(1);
        if (ms % 200 != 0) continue;
#pragma omp task
        sched_yield();
    }
    end_work();
}

/* Leaves a long task with the other thread, and a short one that this thread can run before it has to wait. */
#define LONG_AND_SHORT_TASK(long_task, activity) \
    work_until_other_waits();                    \
    _Pragma(long_task) {                         \
        taken = 1;                               \
        keep_other_waiting(activity);            \
    }                                            \
    work_until_begun(&taken);                    \
    _Pragma("omp task") work()

NOINLINE static void tasks_in_closing_barrier(void) {
#pragma omp parallel num_threads(2)
    {
        work();
#pragma omp master
        { LONG_AND_SHORT_TASK("omp task", CLOSING_BARRIER); }
    }
}

/* One thread runs the scenario, while the other one takes tasks in the barrier that follows. */
static void in_single(void (*scenario)(void)) {
#pragma omp parallel num_threads(2)
    {
        work();
#pragma omp single
        scenario();
        work();
    }
}

/* The scenario is itself a task, which the second thread runs in the closing barrier. */
static void in_closing_barrier(void (*scenario)(void)) {
    atomic_int begun = 0;
#pragma omp parallel num_threads(2)
    {
        work();
#pragma omp master
        {
            work_until_other_waits();
#pragma omp task
            {
                begun = 1;
                scenario();
            }
            work_until_begun(&begun);
        }
    }
}

static void leave_tasks_to_barrier(void) { LONG_AND_SHORT_TASK("omp task", INNER_BARRIER); }

/* The thread that creates the two tasks cannot finish one before the other thread has taken the second. */
static void run_taskloop(void) {
    const struct Thread* creator = self();
    work_until_other_waits();
#pragma omp taskloop num_tasks(2)
    for (int i = 0; i < 2; ++i) {
        if (self() == creator) {
            work_until_begun(&taken);
        } else {
            taken = 1;
            keep_other_waiting(INNER_BARRIER);
        }
    }
    work();
}

static void wait_for_group(void) {
#pragma omp taskgroup
    { LONG_AND_SHORT_TASK("omp task", ANY_BARRIER); }
    work();
}

static void wait_for_children(void) {
    LONG_AND_SHORT_TASK("omp task", INNER_BARRIER);
#pragma omp taskwait
    work();
}

static void wait_for_children_in_a_task(void) {
    work_until_other_waits();
#pragma omp task
    wait_for_children();
}

static void wait_for_dependence(void) {
    LONG_AND_SHORT_TASK("omp task depend(out : taken)", ANY_BARRIER);
#pragma omp taskwait depend(in : taken)
    work();
}

static void wait_in_undeferred_task(void) {
    LONG_AND_SHORT_TASK("omp task depend(out : taken)", INNER_BARRIER);
#pragma omp task if (0) depend(in : taken)
    work();
    work();
}

static void wait_after_untied_task(void) {
#pragma omp taskgroup
    {
        LONG_AND_SHORT_TASK("omp task", INNER_BARRIER);
#pragma omp task untied
        for (int piece = 0; piece < 3; ++piece) {
            work();
#pragma omp taskyield
        }
    }
    work();
}

/* The waiting thread cancels the group, and then discards the short task. */
static void wait_after_cancelling(void) {
    REQUIRE(omp_get_cancellation());
#pragma omp taskgroup
    {
        LONG_AND_SHORT_TASK("omp task", INNER_BARRIER);
#pragma omp task
        {
#pragma omp cancel taskgroup
        }
    }
    work();
}

static void tasks_in_inner_barrier(void) { in_single(leave_tasks_to_barrier); }
static void taskloop(void) { in_single(run_taskloop); }
static void taskgroup(void) { in_single(wait_for_group); }
static void taskwait(void) { in_single(wait_for_children); }
static void taskwait_in_a_task(void) { in_single(wait_for_children_in_a_task); }
static void dependence(void) { in_single(wait_for_dependence); }
static void undeferred_dependence(void) { in_single(wait_in_undeferred_task); }
static void untied_task(void) { in_single(wait_after_untied_task); }
static void cancelled_task(void) { in_single(wait_after_cancelling); }
static void taskgroup_in_closing_barrier(void) { in_closing_barrier(wait_for_group); }
static void dependence_in_closing_barrier(void) { in_closing_barrier(wait_for_dependence); }

int main(int argc, char** argv) {
    const struct Scenario scenarios[] = {SCENARIO(same_thread_slow),
                                         SCENARIO(slow_thread_changes),
                                         SCENARIO(explicit_barrier),
                                         SCENARIO(static_loop),
                                         SCENARIO(dynamic_loop),
                                         SCENARIO(sections),
                                         SCENARIO(single),
                                         SCENARIO(copyprivate),
                                         SCENARIO(reduction),
                                         SCENARIO(critical),
                                         SCENARIO(named_critical),
                                         SCENARIO(locks),
                                         SCENARIO(nested_locks),
                                         SCENARIO(ordered),
                                         SCENARIO(ordered_skipped),
                                         SCENARIO(doacross),
                                         SCENARIO(failed_tests),
                                         SCENARIO(tasks_in_closing_barrier),
                                         SCENARIO(tasks_in_inner_barrier),
                                         SCENARIO(taskloop),
                                         SCENARIO(taskgroup),
                                         SCENARIO(taskwait),
                                         SCENARIO(taskwait_in_a_task),
                                         SCENARIO(dependence),
                                         SCENARIO(undeferred_dependence),
                                         SCENARIO(untied_task),
                                         SCENARIO(cancelled_task),
                                         SCENARIO(taskgroup_in_closing_barrier),
                                         SCENARIO(dependence_in_closing_barrier),
                                         {0, 0}};
    const double start = now_s();
    run_scenario(scenarios, argc, argv);
    printf("%.9f\n", now_s() - start);
    for (int thread = 0; thread < 2; ++thread) {
        for (int activity = 0; activity < ACTIVITIES; ++activity) printf("%.9f ", threads[thread].seconds[activity]);
        printf("\n");
    }
    return 0;
}
