/* A tree is walked with one task for each node. MENDED has a cut-off.
 * Expected finding: small-tasks */
#include "work.h"

#ifdef MENDED
enum { cut_off = 14 };
#else
enum { cut_off = 0 };
#endif

static void walk(int depth) { /* NOLINT(misc-no-recursion) */
    work(depth == 4 ? 1 : 0);
    for (int child = 0; depth > 0 && child < 2; ++child) {
        if (depth <= cut_off) {
            walk(depth - 1);
            continue;
        }
#pragma omp task
        walk(depth - 1);
    }
    if (depth > cut_off) {
#pragma omp taskwait
    }
}

int main(void) {
#pragma omp parallel
#pragma omp single
    walk(20);
}
