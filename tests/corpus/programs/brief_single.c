/* A `single` block that takes a fiftieth of each step.
 * Expected finding: none */
#include "work.h"

int main(void) {
#pragma omp parallel
    for (int step = 0; step < 50; ++step) {
#pragma omp for
        for (int i = 0; i < 100; ++i) work(200);
#pragma omp single
        work(200);
    }
}
