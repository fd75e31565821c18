/* Many threads, regions and levels, and the descriptors that they leave to the program. */
#include <dirent.h>
#include <omp.h>
#include <sys/select.h>

#include "tests/safety/subjects/common.h"

static pthread_barrier_t all_there;

static void* live(void* unused) {
    mark("live", 1);
    pthread_barrier_wait(&all_there);
    pthread_barrier_wait(&all_there);
    return unused;
}

/* The arguments are the number of threads, and how many files to open while they all live. */
static void live_threads(void) {
    const unsigned count = (unsigned)atoi(arguments[0]);
    pthread_t* threads = calloc(count, sizeof *threads);
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, (size_t)256 << 10);
    pthread_barrier_init(&all_there, 0, count + 1);
    for (unsigned i = 0; i < count; ++i) REQUIRE(pthread_create(&threads[i], &small, live, 0) == 0);
    pthread_barrier_wait(&all_there);

    int last = 0;
    for (int file = atoi(arguments[1]); file > 0; --file) last = open("/dev/null", O_RDONLY);
    REQUIRE(last >= 0 && last < FD_SETSIZE);
    fd_set readable;
    FD_ZERO(&readable);
    FD_SET(last, &readable);
    printf("descriptor %d, %d readable\n", last, select(last + 1, &readable, 0, 0, 0));

    pthread_barrier_wait(&all_there);
    for (unsigned i = 0; i < count; ++i) pthread_join(threads[i], 0);
    free(threads);
}

static void* brief(void* unused) { return unused; }

static long open_descriptors(void) {
    long count = 0;
    DIR* directory = opendir("/proc/self/fd");
    while (readdir(directory)) ++count;
    closedir(directory);
    return count;
}

static long resident_pages(void) {
    long pages = 0;
    FILE* status = fopen("/proc/self/statm", "r");
    REQUIRE(fscanf(status, "%*d %ld", &pages) == 1);
    fclose(status);
    return pages;
}

static void short_threads(void) {
    for (int i = 0; i < 2000; ++i) run_in_thread(brief, 0);
    const long descriptors = open_descriptors();
    const long pages = resident_pages();
    for (int i = 0; i < 8000; ++i) run_in_thread(brief, 0);
    printf("%ld more descriptors, memory flat: %d\n", open_descriptors() - descriptors, resident_pages() - pages < 64);
}

static void many_regions(void) {
    for (int i = 0; i < atoi(arguments[0]); ++i) {
        char tag[32];
        snprintf(tag, sizeof tag, "region %d", i);
        mark(tag, 1);
    }
    mark("region 0", 1);
    puts("done");
}

static NOINLINE void descend(int level) {
    if (level == 256) return;
    char tag[32];
    snprintf(tag, sizeof tag, "level %d", level);
    start(tag);
#pragma omp parallel num_threads(1)
    descend(level + 1);
    stop(tag);
}

static void deep_nesting(void) { descend(0); }

static NOINLINE void recurse(int levels) {
    if (levels == 0) return sleep_ms(200);
#pragma omp parallel num_threads(1)
    recurse(levels - 1);
}

static void* recurse_deeply(void* unused) {
    recurse(12000);
    return unused;
}

static void deep_recursion(void) {
    pthread_attr_t large_stack;
    REQUIRE(pthread_attr_init(&large_stack) == 0 && pthread_attr_setstacksize(&large_stack, 64 << 20) == 0);
    run_in_thread(recurse_deeply, &large_stack);
}

/* For each argument, two tags of that length that differ only at their ends. */
static void long_tags(void) {
    for (char** length = arguments; *length; ++length) {
        const size_t bytes = (size_t)atol(*length);
        char* tag = memset(calloc(bytes + 1, 1), 'a', bytes);
        mark(tag, 1);
        tag[bytes - 1] = 'b';
        mark(tag, 2);
        free(tag);
    }
}

SCENARIOS(SCENARIO(live_threads), SCENARIO(short_threads), SCENARIO(many_regions), SCENARIO(deep_nesting),
          SCENARIO(deep_recursion), SCENARIO(long_tags))
