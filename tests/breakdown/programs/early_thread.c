/* A library whose constructor starts a thread, as OpenBLAS does. */
#include <pthread.h>
#include <unistd.h>

static void* wait_for_ever(void* unused) {
    pause();
    return unused;
}

__attribute__((constructor)) static void start_pool(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, wait_for_ever, NULL);
}
