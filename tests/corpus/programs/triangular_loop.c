/* Each iteration is longer than the one before. MENDED gives the loop a dynamic schedule.
 * Expected finding: imbalance */
#include "work.h"

int main(void) {
    for (int step = 0; step < 20; ++step) {
#ifdef MENDED
#pragma omp parallel for schedule(dynamic)
#else
#pragma omp parallel for
#endif
        for (int row = 0; row < 320; ++row) work(row);
    }
}
