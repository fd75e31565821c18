/* A balanced team beside two threads that sleep, as those of MPI libraries do.
 * Expected finding: none */
#include <pthread.h>
#include <unistd.h>

#include "work.h"

static void* watch(void* unused) {
    pause();
    return unused;
}

int main(void) {
    pthread_t helper;
    for (int i = 0; i < 2; ++i) pthread_create(&helper, NULL, watch, NULL);
    for (int step = 0; step < 20; ++step) {
#pragma omp parallel for
        for (int i = 0; i < 100; ++i) work(400);
    }
}
