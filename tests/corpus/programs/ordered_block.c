/* All the work is inside `ordered`. MENDED keeps only the output there.
 * Expected finding: ordered */
#include "work.h"

int main(void) {
#pragma omp parallel for ordered schedule(static, 1)
    for (int record = 0; record < 30; ++record) {
#ifdef MENDED
        work(20000);
#pragma omp ordered
        work(1);
#else
#pragma omp ordered
        work(20001);
#endif
    }
}
