/* The same with `master` and a barrier, for which GCC calls nothing but the barrier.
 * Expected finding: single */
#include "work.h"

int main(void) {
#pragma omp parallel
    for (int step = 0; step < 40; ++step) {
#ifdef MENDED
#pragma omp for nowait
#else
#pragma omp master
#endif
        for (int edge = 0; edge < 100; ++edge) work(100);
#pragma omp barrier
#pragma omp for
        for (int cell = 0; cell < 100; ++cell) work(100);
    }
}
