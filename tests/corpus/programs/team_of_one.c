/* An `if` clause keeps the longer region on one thread. MENDED lowers its threshold.
 * Expected finding: serial */
#include "work.h"

#ifdef MENDED
static volatile int threshold = 10;
#else
static volatile int threshold = 1000;
#endif

int main(void) {
    const int size = 100;
    for (int step = 0; step < 20; ++step) {
#pragma omp parallel for
        for (int i = 0; i < size; ++i) work(100);
#pragma omp parallel for if (size > threshold)
        for (int i = 0; i < size; ++i) work(250);
    }
}
