/* Every way for a program to end. Most finish 10 calls of `work` and leave the marker "unfinished" open. */
#include <omp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/resource.h>

#include "tests/safety/subjects/common.h"

static void begin(void) {
    const struct rlimit no_core = {0, 0};
    setrlimit(RLIMIT_CORE, &no_core);
    work(10);
    start("unfinished");
    puts("begun");
}

static void plain(void) {
    work(10);
    puts("done");
}

static void returns_43(void) {
    begin();
    exit_status = 43;
}

#define ENDING(name, how)    \
    static void name(void) { \
        begin();             \
        how;                 \
    }
static int* volatile nowhere;
ENDING(exits_at_once, _exit(5))
ENDING(exits_quickly, quick_exit(6))
ENDING(aborts, abort())
ENDING(faults, *nowhere = 1)
ENDING(is_terminated, raise(SIGTERM))
ENDING(is_killed, raise(SIGKILL))
ENDING(executes, execlp("sh", "sh", "-c", "echo replaced; exit 8", (char*)0))
ENDING(fails_to_execute, (execl("/no/such/program", "none", (char*)0), printf("%m\n"), raise(SIGKILL)))

static void on_termination(int number) {
    REQUIRE(write(1, "handled\n", 8) == 8);
    _exit(number);
}
ENDING(handles_termination, (signal(SIGTERM, on_termination), raise(SIGTERM)))

static void end_in_region(int member, void (*end)(int), int argument) {
    begin();
#pragma omp parallel num_threads(2)
    {
#pragma omp barrier
        if (omp_get_thread_num() == member) end(argument);
        for (;;) pause();
    }
}

static void send(int number) { raise(number); }
static void primary_exits(void) { end_in_region(0, exit, 3); }
static void worker_exits(void) { end_in_region(1, exit, 3); }
static void is_killed_in_region(void) { end_in_region(1, send, SIGKILL); }

static void* outlive_main(void* main_thread) {
    pthread_join((pthread_t)main_thread, 0);
    sleep_ms(600); /* The collector checks twice a second whether the program is alive. */
    work(10);
    exit(4);
}

static void main_thread_leaves(void) {
    pthread_t thread;
    pthread_create(&thread, 0, outlive_main, (void*)pthread_self());
    pthread_exit(0);
}

static void waits(void) {
    work(10);
    wait_for_test();
    work(5);
    puts("leaving");
    exit_status = 7;
}

static void waits_and_faults(void) {
    work(10);
    wait_for_test();
    *nowhere = 1;
}

/* The file holds how many rounds have begun and how many have ended. Each call of the marker takes one page fault. */
static void counts_for_ever(void) {
    _Atomic uint64_t* truth = mmap(0, 16, PROT_READ | PROT_WRITE, MAP_SHARED, open(arguments[0], O_RDWR), 0);
    REQUIRE(truth != MAP_FAILED);
    touch_pages(1);
    for (;;) {
        ++truth[0];
        work(1);
        for (int call = 0; call < 4; ++call) {
            start("touch");
            touch_pages(1);
            stop("touch");
        }
        ++truth[1];
    }
}

/* Overwrites our record as a wild pointer would. The arguments are a seed and the offset of its first entry. */
static void scribbles(void) {
    for (int i = 0; i < 4; ++i) {
        const char tag[] = {(char)('a' + i), 0};
        start(tag);
        work(3);
        stop(tag);
    }
    FILE* maps = fopen("/proc/self/maps", "r");
    unsigned char* record = 0;
    for (char line[512]; !record && fgets(line, sizeof line, maps);) {
        if (strstr(line, "likwid-auto-record")) record = (unsigned char*)strtoul(line, 0, 16);
    }
    const int seed = atoi(arguments[0]);
    const size_t entries = (size_t)atol(arguments[1]);
    srand((unsigned)seed);
    if (record && seed < 2) memset(record, seed == 0 ? 0 : 0xFF, entries + 16384);
    for (int blot = 0; record && seed >= 2 && blot < 1 + seed % 8 * 8; ++blot) {
        unsigned char* at = record + (blot % 8 == 7 ? (size_t)rand() % 6000 : entries + (size_t)rand() % 8000);
        for (int length = 1 << rand() % 6; length > 0; --length)
            *at++ = (unsigned char)(seed % 3 ? rand() : rand() % 4);
    }
    work(3);
    mark("later", 1);
    puts("survived");
    if (seed % 2) raise(SIGKILL);
}

SCENARIOS(SCENARIO(plain), SCENARIO(returns_43), SCENARIO(exits_at_once), SCENARIO(exits_quickly), SCENARIO(aborts),
          SCENARIO(faults), SCENARIO(is_terminated), SCENARIO(is_killed), SCENARIO(executes),
          SCENARIO(fails_to_execute), SCENARIO(handles_termination), SCENARIO(primary_exits), SCENARIO(worker_exits),
          SCENARIO(is_killed_in_region), SCENARIO(main_thread_leaves), SCENARIO(waits), SCENARIO(waits_and_faults),
          SCENARIO(counts_for_ever), SCENARIO(scribbles))
