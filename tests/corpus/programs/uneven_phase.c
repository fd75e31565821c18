/* One region has three loops, and the first half of the second has most of the work. MENDED deals it out.
 * Expected finding: imbalance */
#include "work.h"

int main(void) {
#pragma omp parallel
    for (int step = 0; step < 25; ++step) {
#pragma omp for
        for (int i = 0; i < 100; ++i) work(40);
#ifdef MENDED
#pragma omp for schedule(static, 1)
#else
#pragma omp for
#endif
        for (int i = 0; i < 100; ++i) work(i < 50 ? 400 : 40);
#pragma omp for
        for (int i = 0; i < 100; ++i) work(40);
    }
}
