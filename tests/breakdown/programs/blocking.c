/* Threads that wait in each kind of pthread call. With OWN_MALLOC, the allocator takes a pthread mutex too. */
#include <dlfcn.h>
#include <errno.h>
#include <linux/futex.h>
#include <pthread.h>
#include <semaphore.h>
#include <string.h>
#include <sys/syscall.h>

#include "tests/support/subject.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t guard = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
static pthread_barrier_t barrier;
static sem_t semaphore;
static int futex_word;
static pid_t waiter;
static int step;

#ifdef OWN_MALLOC
/* NOLINTBEGIN(bugprone-reserved-identifier): these are the C library's names. */
void* __libc_malloc(size_t bytes);
void* __libc_calloc(size_t count, size_t bytes);
/* NOLINTEND(bugprone-reserved-identifier) */
static pthread_mutex_t heap = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;

void* malloc(size_t bytes) {
    REQUIRE(pthread_mutex_lock(&heap) == 0);
    void* memory = __libc_malloc(bytes);
    sleep_ms(bytes == 777); /* Long enough for the other thread's wait to have its stack unwound. */
    pthread_mutex_unlock(&heap);
    return memory;
}

void* calloc(size_t count, size_t bytes) {
    REQUIRE(pthread_mutex_lock(&heap) == 0);
    void* memory = __libc_calloc(count, bytes);
    pthread_mutex_unlock(&heap);
    return memory;
}
#endif

static void announce(int next) {
    __atomic_store_n(&waiter, gettid(), __ATOMIC_SEQ_CST);
    __atomic_store_n(&step, next, __ATOMIC_SEQ_CST);
}

/* Returns once the other thread has slept in that step for 20 ms. */
static void let_wait(int awaited) {
    while (__atomic_load_n(&step, __ATOMIC_SEQ_CST) != awaited || task_state(waiter) != 'S') sleep_ms(1);
    sleep_ms(20);
}

static NOINLINE void* wait_in_each(void* unused) {
    for (int i = 0; i < 1000; ++i) {
        pthread_mutex_lock(&guard);
        pthread_mutex_unlock(&guard);
    }
    announce(1);
    errno = EDOM;
    pthread_mutex_lock(&mutex); /* mutex */
    REQUIRE(errno == EDOM);
    announce(2);
    pthread_rwlock_rdlock(&rwlock); /* rwlock */
    pthread_mutex_lock(&guard);
    announce(3);
    pthread_cond_wait(&condition, &guard); /* condition */
    announce(4);
    sem_wait(&semaphore); /* semaphore */
    announce(5);
    pthread_barrier_wait(&barrier); /* barrier */
    announce(6);
    syscall(SYS_futex, &futex_word, FUTEX_WAIT_PRIVATE, 0, NULL); /* futex */
    announce(7);
    sleep_ms(20);
    return unused;
}

static void each_kind(void) {
    pthread_barrier_init(&barrier, NULL, 2);
    sem_init(&semaphore, 0, 0);
    pthread_mutex_lock(&mutex);
    pthread_rwlock_wrlock(&rwlock);
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, wait_in_each, NULL) == 0);
    let_wait(1);
    pthread_mutex_unlock(&mutex);
    let_wait(2);
    pthread_rwlock_unlock(&rwlock);
    let_wait(3);
    pthread_cond_signal(&condition);
    let_wait(4);
    sem_post(&semaphore);
    let_wait(5);
    pthread_barrier_wait(&barrier);
    let_wait(6);
    syscall(SYS_futex, &futex_word, FUTEX_WAKE_PRIVATE, 1);
    pthread_join(thread, NULL); /* join */
    announce(0);
}

static void unlock(void* held) { printf("cleanup unlocked it: %d\n", pthread_mutex_unlock(held)); }

static NOINLINE void* wait_until_cancelled(void* unused) {
    static pthread_mutex_t checked = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
    pthread_mutex_lock(&checked);
    printf("locking it twice: %d\n", pthread_mutex_lock(&checked));
    pthread_cleanup_push(unlock, &checked);
    announce(1);
    while (step == 1) pthread_cond_wait(&condition, &checked);
    pthread_cleanup_pop(0);
    return unused;
}

static void* take_free_semaphore(void* unused) {
    pthread_cancel(pthread_self());
    sem_wait(&semaphore);
    return unused;
}

static void cancelled(void) {
    pthread_t thread;
    void* result = NULL;
    REQUIRE(pthread_create(&thread, NULL, wait_until_cancelled, NULL) == 0);
    let_wait(1);
    pthread_cancel(thread);
    pthread_join(thread, &result);
    REQUIRE(result == PTHREAD_CANCELED);
    sem_init(&semaphore, 0, 1);
    REQUIRE(pthread_create(&thread, NULL, take_free_semaphore, NULL) == 0);
    pthread_join(thread, &result);
    REQUIRE(result == PTHREAD_CANCELED);
}

#if defined(__x86_64__)
/* Before glibc 2.3.2, a condition variable was a pointer. */
int old_wait(void** on, pthread_mutex_t* held);
int old_signal(void** on);
__asm__(".symver old_wait, pthread_cond_wait@GLIBC_2.2.5\n.symver old_signal, pthread_cond_signal@GLIBC_2.2.5");
#else
#define old_wait(on, held) pthread_cond_wait((pthread_cond_t*)(on), held)
#define old_signal(on) pthread_cond_signal((pthread_cond_t*)(on))
#endif

static void* wait_the_old_way(void* on) {
    pthread_mutex_lock(&guard);
    announce(1);
    return old_wait(on, &guard) == 0 ? on : NULL;
}

static void old_version(void) {
    static void* on[8];
    pthread_t thread;
    void* result = NULL;
    REQUIRE(pthread_create(&thread, NULL, wait_the_old_way, on) == 0);
    let_wait(1);
    old_signal(on);
    struct timespec limit = {time(NULL) + 20, 0};
    REQUIRE(pthread_timedjoin_np(thread, &result, &limit) == 0 && result == on);
}

static NOINLINE void* wait_by_a_clock(void* unused) {
#if __GLIBC_PREREQ(2, 30)
    struct timespec limit;
    clock_gettime(CLOCK_MONOTONIC, &limit);
    sem_init(&semaphore, 0, 0);
    REQUIRE(sem_clockwait(&semaphore, CLOCK_MONOTONIC, &limit) == -1);
#endif
    return unused;
}

/* A program may ask at run time whether the C library has sem_clockwait. It must not find ours instead. */
static void new_functions(void) {
    const char* names[] = {"sem_clockwait",           "pthread_cond_clockwait",     "pthread_clockjoin_np",
                           "pthread_mutex_clocklock", "pthread_rwlock_clockrdlock", "pthread_rwlock_clockwrlock"};
    for (size_t i = 0; i < sizeof names / sizeof *names; ++i) {
        Dl_info owner;
        void* found = dlsym(RTLD_DEFAULT, names[i]);
        REQUIRE(found == NULL || (dladdr(found, &owner) && strstr(owner.dli_fname, "liblikwid_auto") == NULL));
    }
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, wait_by_a_clock, NULL) == 0 && pthread_join(thread, NULL) == 0);
}

static NOINLINE void* allocate(void* unused) {
    pthread_barrier_wait(&barrier);
    for (int i = 0; i < 30; ++i) {
        void* volatile memory = malloc(777);
        free(memory);
    }
    return unused;
}

static void allocating(void) {
    pthread_t threads[3];
    pthread_barrier_init(&barrier, NULL, 3);
    for (int i = 0; i < 3; ++i) REQUIRE(pthread_create(&threads[i], NULL, allocate, NULL) == 0);
    for (int i = 0; i < 3; ++i) pthread_join(threads[i], NULL);
}

int main(int argc, char** argv) {
    const struct Scenario scenarios[] = {SCENARIO(each_kind),  SCENARIO(cancelled),     SCENARIO(old_version),
                                         SCENARIO(allocating), SCENARIO(new_functions), {0, 0}};
    return run_scenario(scenarios, argc, argv);
}
