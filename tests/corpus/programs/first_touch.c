/* Memory is touched once, as it must be, and then used.
 * Expected finding: none */
#include <stdlib.h>

#include "work.h"

int main(void) {
    enum { page = 4096, pages = 50000 };
    volatile char* field = malloc((size_t)pages * page);
    for (int step = 0; step < 5; ++step) {
#pragma omp parallel for
        for (long i = 0; i < pages; ++i) work(field[i * page] = 3);
    }
    free((char*)field);
}
