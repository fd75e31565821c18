/* A pool of two threads gets its input as one block. MENDED cuts it into 40.
 * Expected finding: idle-threads */
#include <pthread.h>

#include "work.h"

#ifdef MENDED
enum { blocks = 40 };
#else
enum { blocks = 1 };
#endif

static int next_block;

static void* serve(void* unused) {
    while (__atomic_fetch_add(&next_block, 1, __ATOMIC_RELAXED) < blocks) work(600000 / blocks);
    return unused;
}

int main(void) {
    pthread_t pool[2];
    for (int i = 0; i < 2; ++i) pthread_create(&pool[i], NULL, serve, NULL);
    for (int i = 0; i < 2; ++i) pthread_join(pool[i], NULL);
}
