/* One thread updates the boundary while the others wait. MENDED shares that out.
 * Expected finding: single */
#include "work.h"

int main(void) {
#pragma omp parallel
    for (int step = 0; step < 40; ++step) {
#pragma omp for schedule(dynamic)
        for (int cell = 0; cell < 100; ++cell) work(100);
#ifdef MENDED
#pragma omp for
#else
#pragma omp single
#endif
        for (int edge = 0; edge < 100; ++edge) work(100);
    }
}
