/* A team is started for each pair of small items. MENDED starts one for all.
 * Expected finding: short-region */
#include "work.h"

int main(void) {
#ifdef MENDED
#pragma omp parallel for
#endif
    for (int row = 0; row < 300000; ++row) {
#ifndef MENDED
#pragma omp parallel for
#endif
        for (int i = 0; i < 2; ++i) work(row % 4 == 0);
    }
}
