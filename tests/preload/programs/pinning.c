/* Prints where threads may run: a CPU's number, or * for more than one. */
#include <omp.h>
#include <pthread.h>
#include <sched.h>
#include <threads.h>

#include "tests/support/subject.h"

enum { several = -1, most_threads = 16 };

static int place(void) {
    cpu_set_t mask;
    sched_getaffinity(0, sizeof mask, &mask);
    return CPU_COUNT(&mask) == 1 ? sched_getcpu() : several;
}

static void print_place(int cpu) { printf(cpu == several ? "* " : "%d ", cpu); }

static void team(void) {
    const int announced = omp_get_max_threads();
    int places[most_threads];
    int size = 0;
#pragma omp parallel
    {
        if (omp_get_thread_num() < most_threads) places[omp_get_thread_num()] = place();
#pragma omp master
        size = omp_get_num_threads();
    }
    REQUIRE(announced == size);
    for (int i = 0; i < size && i < most_threads; ++i) print_place(places[i]);
}

static void own_team_size(void) {
    omp_set_num_threads(2);
    team();
}

/* Intel's classic compiler calls this name, which only LLVM's and Intel's runtimes have. */
__attribute__((weak)) void ompc_set_num_threads(int count);

static void intels_team_size(void) {
    ompc_set_num_threads(2);
    team();
}

static void* sleeper(void* argument) {
    sleep_ms(60000);
    return argument;
}

static void sleeper_first(void) {
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, sleeper, NULL) == 0);
    team();
}

static long number_from(const char* command_format) {
    char command[100];
    snprintf(command, sizeof command, command_format, getpid());
    FILE* output = popen(command, "r");
    long count = 0;
    REQUIRE(fscanf(output, "%ld", &count) == 1 && pclose(output) == 0);
    return count;
}

static void alternating_sizes(void) {
    int expected[4];
    long memory_kib = 0;
    for (int round = 0; round < 3000; ++round) {
#pragma omp parallel num_threads(round % 2 == 0 ? 4 : 2)
        {
            if (round == 0) expected[omp_get_thread_num()] = place();
            REQUIRE(place() == expected[omp_get_thread_num()]);
        }
        if (round == 500) memory_kib = number_from("awk '/VmRSS/ {print $2}' /proc/%d/status");
    }
    REQUIRE(number_from("awk '/VmRSS/ {print $2}' /proc/%d/status") < memory_kib + 1024);
    REQUIRE(number_from("ls /proc/%d/fd | wc -l") < 64);
    for (int i = 0; i < 4; ++i) print_place(expected[i]);
}

static void* placed_thread(void* pages) {
    print_place(place());
    touch_pages((size_t)pages);
    return NULL;
}

static int c11_thread(void* argument) {
    (void)argument;
    print_place(place());
    return 7;
}

static void plain_threads(void) {
    for (size_t i = 1; i <= 3; ++i) {
        pthread_t thread;
        REQUIRE(pthread_create(&thread, NULL, placed_thread, (void*)(1000 * i)) == 0 &&
                pthread_join(thread, NULL) == 0);
    }
    thrd_t thread;
    int result = 0;
    REQUIRE(thrd_create(&thread, c11_thread, NULL) == thrd_success && thrd_join(thread, &result) == thrd_success &&
            result == 7);
    print_place(place());
}

int main(int argc, char** argv) {
    const struct Scenario scenarios[] = {SCENARIO(team),
                                         SCENARIO(own_team_size),
                                         SCENARIO(intels_team_size),
                                         SCENARIO(sleeper_first),
                                         SCENARIO(alternating_sizes),
                                         SCENARIO(plain_threads),
                                         {0, 0}};
    return run_scenario(scenarios, argc, argv);
}
