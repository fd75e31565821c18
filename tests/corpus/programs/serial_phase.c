/* A loop between two regions runs on one thread. MENDED makes it parallel.
 * Expected finding: serial */
#include "work.h"

int main(void) {
    for (int step = 0; step < 20; ++step) {
#pragma omp parallel for
        for (int i = 0; i < 100; ++i) work(100);
#ifdef MENDED
#pragma omp parallel for
#endif
        for (int i = 0; i < 100; ++i) work(200);
#pragma omp parallel for
        for (int i = 0; i < 100; ++i) work(100);
    }
}
