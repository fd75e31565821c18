/* Forks while another thread holds a lock of the C library's, which the child then inherits for ever. */
#include <dlfcn.h>
#include <link.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "tests/safety/subjects/common.h"

static void* in_child(void* unused) { return unused; }

/* Meets code, threads and tags that its parent has not. */
static void child_works(void) {
    alarm(20);
    run_in_thread(in_child, 0);
    work(2);
    mark("child", 3);
    _exit(0);
}

static void fork_and_check(void) {
    const pid_t child = fork();
    if (child == 0) child_works();
    int status = 0;
    REQUIRE(waitpid(child, &status, 0) == child && status == 0);
}

static sem_t inside;

static int stay(struct dl_phdr_info* info, size_t size, void* unused) {
    (void)info, (void)size, (void)unused;
    sem_post(&inside);
    for (;;) pause();
    return 0;
}

static void* hold_loader(void* unused) {
    while (sem_wait(unused) != 0) {
    }
    dl_iterate_phdr(stay, 0);
    return 0;
}

static void during_iteration(void) {
    static sem_t go;
    pthread_t thread;
    REQUIRE(sem_init(&inside, 0, 0) == 0 && sem_init(&go, 0, 0) == 0);
    REQUIRE(pthread_create(&thread, 0, hold_loader, &go) == 0 && sem_post(&go) == 0 && sem_wait(&inside) == 0);
    fork_and_check();
    _exit(0);
}

static void* load_for_ever(void* library) {
    for (;;) dlclose(dlopen(library, RTLD_NOW));
    return 0;
}

static void during_dlopen(void) {
    pthread_t thread;
    REQUIRE(pthread_create(&thread, 0, load_for_ever, "libresolv.so.2") == 0);
    for (int round = 0; round < 40; ++round) {
        sleep_ms(1);
        fork_and_check();
    }
    _exit(0);
}

static void* background(void* unused) { return unused; }

static int restarts;

static void restart_background(void) {
    if (restarts) run_in_thread(background, 0);
}

/* This runs before every constructor, and so the handler before that of any preloaded library. */
static void register_handler(void) { pthread_atfork(0, 0, restart_background); }
__attribute__((used, section(".preinit_array"))) static void (*const first_of_all)(void) = register_handler;

static void with_an_early_handler(void) {
    restarts = 1;
    mark("parent", 1);
    fork_and_check();
}

static void into_a_pid_namespace(void) {
    REQUIRE(unshare(CLONE_NEWPID) == 0);
    mark("parent", 1);
    const pid_t child = fork();
    REQUIRE(child >= 0);
    if (child == 0) _exit(getpid() == 1 ? 0 : 1);
    int status = 0;
    REQUIRE(waitpid(child, &status, 0) == child && status == 0);
}

SCENARIOS(SCENARIO(during_iteration), SCENARIO(during_dlopen), SCENARIO(with_an_early_handler),
          SCENARIO(into_a_pid_namespace))
