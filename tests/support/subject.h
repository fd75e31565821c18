/* For test subjects in C and C++: one program holds many scenarios, and its first argument picks one. */
#ifndef LIKWID_AUTO_TESTS_SUBJECT_H
#define LIKWID_AUTO_TESTS_SUBJECT_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#if !__GLIBC_PREREQ(2, 30)
#define gettid() ((pid_t)syscall(SYS_gettid))
#endif

#define NOINLINE __attribute__((noinline))

/* Ends the program with status 99 if a condition fails. */
#define REQUIRE(condition) require((condition) ? 1 : 0, #condition, __LINE__)

static inline void require(int holds, const char* condition, int line) {
    if (holds) return;
    /* NOLINTNEXTLINE(bugprone-signal-handler): the program is lost anyway. */
    fprintf(stderr, "line %d: %s\n", line, condition);
    _exit(99);
}

static inline double now_s(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

/* Sleeping stands for work, because it needs no CPU. It lasts at least this long, and longer on a busy machine. */
static inline void sleep_ms(long ms) {
    struct timespec left = {ms / 1000, ms % 1000 * 1000000};
    while (nanosleep(&left, &left) != 0) {
    }
}

/* The kernel's letter for the state of a thread or process, such as 'R' for runnable, 'S' for asleep and 'T' for
 * stopped. It is 0 if there is no such thread. */
static inline char task_state(pid_t id) {
    char text[128];
    snprintf(text, sizeof text, "/proc/%d/task/%d/stat", id, id);
    FILE* file = fopen(text, "r");
    if (!file) return 0;
    text[fread(text, 1, sizeof text - 1, file)] = 0;
    fclose(file);
    const char* end_of_name = strrchr(text, ')');
    return end_of_name ? end_of_name[2] : (char)0;
}

/* Takes exactly one page fault for each page. A sanitizer's checks would add their own. */
__attribute__((no_sanitize("address"))) static inline void touch_pages(size_t pages) {
    const size_t page_bytes = (size_t)sysconf(_SC_PAGESIZE);
    /* NOLINTNEXTLINE(modernize-use-nullptr): this is C too. */
    char* memory = (char*)mmap(NULL, pages * page_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(memory != MAP_FAILED);
    madvise(memory, pages * page_bytes, MADV_NOHUGEPAGE);
    for (size_t page = 0; page < pages; ++page) ((volatile char*)memory)[page * page_bytes] = 1;
    munmap(memory, pages * page_bytes);
}

struct Scenario {
    const char* name;
    void (*run)(void);
};
#define SCENARIO(function) \
    { #function, function }

/* The list ends with an entry of zeros. */
static inline int run_scenario(const struct Scenario* scenarios, int argc, char** argv) {
    while (argc > 1 && scenarios->name && strcmp(scenarios->name, argv[1]) != 0) ++scenarios;
    REQUIRE(argc > 1 && scenarios->name);
    scenarios->run();
    return 0;
}

#endif
