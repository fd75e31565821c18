/* Equal work between thousands of barriers.
 * Expected finding: none */
#include "work.h"

int main(void) {
#pragma omp parallel
    for (int step = 0; step < 3000; ++step) {
#pragma omp for
        for (int i = 0; i < 2; ++i) work(100);
    }
}
