/* The main thread feeds two workers through a short queue, and mostly waits.
 * Expected finding: none */
#include <pthread.h>
#include <semaphore.h>

#include "work.h"

static sem_t items, room;

static void* consume(void* unused) {
    for (int item = 0; item < 200; ++item) {
        sem_wait(&items);
        sem_post(&room);
        work(2000);
    }
    return unused;
}

int main(void) {
    sem_init(&items, 0, 0);
    sem_init(&room, 0, 8);
    pthread_t pool[2];
    for (int i = 0; i < 2; ++i) pthread_create(&pool[i], NULL, consume, NULL);
    for (int item = 0; item < 400; ++item) {
        sem_wait(&room);
        sem_post(&items);
    }
    for (int i = 0; i < 2; ++i) pthread_join(pool[i], NULL);
}
