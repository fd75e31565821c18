/* A team calls a function that holds a pthread mutex while it works. MENDED takes the mutex afterwards.
 * Expected finding: mutex */
#include <pthread.h>

#include "work.h"

static pthread_mutex_t table_mutex = PTHREAD_MUTEX_INITIALIZER;

static void insert(void) {
#ifdef MENDED
    work(1000);
    pthread_mutex_lock(&table_mutex);
#else
    pthread_mutex_lock(&table_mutex);
    work(1000);
#endif
    pthread_mutex_unlock(&table_mutex);
}

int main(void) {
#pragma omp parallel for
    for (int item = 0; item < 600; ++item) insert();
}
