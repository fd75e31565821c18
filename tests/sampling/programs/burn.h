/* Work that takes CPU time in proportion to its steps, whatever else the machine does. */
#ifndef LIKWID_AUTO_TESTS_BURN_H
#define LIKWID_AUTO_TESTS_BURN_H

#include "tests/support/subject.h"

/* It is a macro, so that all its code has the line on which it is used. */
#define BURN(steps)                                                   \
    do {                                                              \
        for (unsigned long left = (steps), x = 3; left > 0; --left) { \
            x *= x;                                                   \
            __asm__ volatile("" : "+r"(x));                           \
            x *= x;                                                   \
            __asm__ volatile("" : "+r"(x));                           \
        }                                                             \
    } while (0)

/* GCC would otherwise make one function of those with the same code. */
#if defined(__clang__)
#define DISTINCT NOINLINE __attribute__((aligned(64)))
#else
#define DISTINCT __attribute__((noipa, aligned(64)))
#endif

static const unsigned long steps_per_ms = 500000; /* Roughly. */

static inline double thread_cpu_s(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

/* Repeats what follows until the thread has used this much more CPU time. */
#define FOR_CPU_S(seconds) for (const double until_s = thread_cpu_s() + (seconds); thread_cpu_s() < until_s;)

#endif
