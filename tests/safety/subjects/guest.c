/* Programs that do unusual things with their own process. */
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <locale.h>
#include <omp.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/time.h>

#include "tests/safety/subjects/common.h"

static void work_with_locks(void) {
    omp_lock_t lock;
    omp_init_lock(&lock);
    omp_set_lock(&lock);
#pragma omp critical
    work(1);
    omp_unset_lock(&lock);
}

static void work_if_asked(void) {
    if (getenv("OUTSIDE_MAIN")) work_with_locks();
}
__attribute__((constructor)) static void before_main(void) { work_if_asked(); }
__attribute__((destructor)) static void after_main(void) { work_if_asked(); }
static void works_outside_main(void) { atexit(work_if_asked); }

static void pauses(void) {
    work(3);
    printf("%d\n", omp_pause_resource_all(omp_pause_soft));
    work(3);
    printf("%d\n", omp_pause_resource_all(omp_pause_hard));
    work(4);
}

static NOINLINE void touch_in_team(size_t pages) {
#pragma omp parallel num_threads(2)
    touch_pages(pages);
}

/* Closes all descriptors, and puts a file of its own at every number that the library might have used. */
static void takes_all_descriptors(void) {
    touch_in_team(100);
    const int limit = getdtablesize() < 1100 ? getdtablesize() : 1100;
    for (int fd = 2; fd < limit; ++fd) close(fd);
    const int own = open("own", O_RDWR | O_CREAT, 0600);
    REQUIRE(own == 2 && write(own, "0123456789abcdefghijklmnopqrstuvwxyz", 36) == 36 && lseek(own, 1, SEEK_SET) == 1);
    for (int fd = 3; fd < limit - 8; ++fd) REQUIRE(dup(own) == fd);
    touch_in_team(300);
    stop("never started"); /* This causes a warning, which must not be written into the program's file. */
    omp_pause_resource_all(omp_pause_soft);
    int lost = 0;
    for (int fd = 2; fd < limit - 8; ++fd) lost += fcntl(fd, F_GETFD) != 0;
    printf("offset %ld, %d lost\n", (long)lseek(own, 0, SEEK_CUR), lost);
}

static void close_stderr(void) { fclose(stderr); }

static void closes_stderr_at_exit(void) {
    atexit(close_stderr);
    work(10);
}

static void* on_small_stack(void* unused) {
    mark("small", 1);
    stop("never started");
    return unused;
}

static void* team_on_small_stack(void* unused) {
    work(10);
    return unused;
}

static void uses_small_stacks(void) {
    pthread_attr_t smallest;
    pthread_attr_init(&smallest);
    REQUIRE(pthread_attr_setstacksize(&smallest, PTHREAD_STACK_MIN) == 0);
    run_in_thread(on_small_stack, &smallest);
    run_in_thread(team_on_small_stack, &smallest);
}

static void uses_decimal_commas(void) {
    REQUIRE(setlocale(LC_NUMERIC, "") != 0);
    work(10);
    printf("%.1f\n", 1.5);
}

static void* idle(void* unused) { return unused; }

/* Prints all the state of the process that the library might have changed. */
static void describes_itself(void) {
    errno = EDOM;
    mark("first", 1);
    printf("errno %d\n", errno);
    work(10);
    run_in_thread(idle, 0);
    for (char** variable = environ; *variable; ++variable) {
        if (strncmp(*variable, "LD_PRELOAD=", 11) != 0 && strncmp(*variable, "__KMP", 5) != 0) puts(*variable);
    }
    sigset_t blocked, pending;
    sigprocmask(SIG_BLOCK, 0, &blocked);
    sigpending(&pending);
    for (int number = 1; number < 32; ++number) {
        struct sigaction action;
        sigaction(number, 0, &action);
        printf("%d%d%d ", action.sa_handler == SIG_DFL, sigismember(&blocked, number), sigismember(&pending, number));
    }
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    printf("\nlimit %ld, next descriptor %d, dlerror %d\n", (long)files.rlim_cur, dup(0), dlerror() != 0);
}

/* The program relies on getting descriptor 0 back, while each new thread's counters also take the lowest free one. */
static void reopens_stdin_beside_new_threads(void) {
    work(10);
    int wrong = 0;
    for (int i = 0; i < 100; ++i) {
        pthread_t thread;
        REQUIRE(pthread_create(&thread, 0, idle, 0) == 0);
        for (int again = 0; again < 50; ++again) {
            close(0);
            wrong += open("/dev/null", O_RDONLY) != 0;
        }
        pthread_join(thread, 0);
    }
    printf("%d wrong\n", wrong);
}

static void on_tick(int number) { mark("handler", number == SIGALRM); }

/* Signals arrive in the middle of our start-up, bookkeeping and exit, and their handler calls us. */
static void is_interrupted(void) {
    const struct sigaction action = {.sa_handler = on_tick, .sa_flags = SA_RESTART};
    sigaction(SIGALRM, &action, 0);
    work(1);
    const struct itimerval often = {{0, 200}, {0, 200}};
    setitimer(ITIMER_REAL, &often, 0);
    mark("interrupted", 20000);
    work(9);
}

SCENARIOS(SCENARIO(works_outside_main), SCENARIO(pauses), SCENARIO(takes_all_descriptors),
          SCENARIO(closes_stderr_at_exit), SCENARIO(uses_small_stacks), SCENARIO(uses_decimal_commas),
          SCENARIO(describes_itself), SCENARIO(is_interrupted), SCENARIO(reopens_stdin_beside_new_threads))
