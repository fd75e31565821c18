/* Most of the work is inside `critical`. MENDED keeps only the update there.
 * Expected finding: locks */
#include "work.h"

int main(void) {
#pragma omp parallel for
    for (int item = 0; item < 600; ++item) {
#ifdef MENDED
        work(1000);
#pragma omp critical
        work(1);
#else
        work(100);
#pragma omp critical
        work(901);
#endif
    }
}
