/* One thread creates tasks of a few milliseconds.
 * Expected finding: none */
#include "work.h"

int main(void) {
#pragma omp parallel
#pragma omp single
    for (int item = 0; item < 300; ++item) {
#pragma omp task
        work(2000 + item % 3 * 1000);
    }
}
