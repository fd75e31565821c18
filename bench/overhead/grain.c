/* Fine-grained programs: grain SCENARIO STEPS PIECES
 * Each thread does PIECES pieces of work of STEPS steps each, and the scenario says what stands between two pieces.
 * It prints the nanoseconds for one piece. */
#include <omp.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A chain of dependent steps, which takes the same time in every run. */
__attribute__((noinline)) static void work(long steps) {
    for (long step = 0, value = 1; step < steps; ++step) {
        value *= value;
        __asm__ volatile("" : "+r"(value));
    }
}

static long total;

static void alone(long steps, long pieces) {
    for (long piece = 0; piece < pieces; ++piece) work(steps);
}

static void regions(long steps, long pieces) {
    for (long piece = 0; piece < pieces; ++piece) {
#pragma omp parallel
        work(steps);
    }
}

static void barriers(long steps, long pieces) {
#pragma omp parallel
    for (long piece = 0; piece < pieces; ++piece) {
        work(steps);
#pragma omp barrier
    }
}

/* One thread creates all tasks, and the others run them in the closing barrier. */
static void tasks(long steps, long pieces) {
#pragma omp parallel
#pragma omp master
    for (long piece = pieces * omp_get_num_threads(); piece > 0; --piece) {
#pragma omp task
        work(steps);
    }
}

static void awaited_tasks(long steps, long pieces) {
#pragma omp parallel
    for (long piece = 0; piece < pieces; ++piece) {
#pragma omp task
        work(steps);
#pragma omp taskwait
    }
}

static void own_lock(long steps, long pieces) {
#pragma omp parallel
    {
        omp_lock_t lock;
        omp_init_lock(&lock);
        for (long piece = 0; piece < pieces; ++piece) {
            work(steps);
            omp_set_lock(&lock);
            omp_unset_lock(&lock);
        }
        omp_destroy_lock(&lock);
    }
}

static void shared_critical(long steps, long pieces) {
#pragma omp parallel
    for (long piece = 0; piece < pieces; ++piece) {
        work(steps);
#pragma omp critical
        ++total;
    }
}

static void take_turns(pthread_mutex_t* mutex, long steps, long pieces) {
    for (long piece = 0; piece < pieces; ++piece) {
        work(steps);
        pthread_mutex_lock(mutex);
        pthread_mutex_unlock(mutex);
    }
}

static void own_mutex(long steps, long pieces) {
#pragma omp parallel
    {
        pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
        take_turns(&mutex, steps, pieces);
    }
}

static void shared_mutex(long steps, long pieces) {
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
#pragma omp parallel
    take_turns(&mutex, steps, pieces);
}

/* The first region starts the threads and the profiler, and is left out. */
static void time_pieces(void (*run)(long, long), long steps, long pieces) {
    run(1, 1);
    if (getenv("SETTLE") != NULL) usleep(50000); /* The collector names the region, and writes its first files. */
    const double start_s = omp_get_wtime();
    run(steps, pieces);
    printf("%.3f\n", (omp_get_wtime() - start_s) * 1e9 / (double)pieces);
}

int main(int argc, char** argv) {
    static const struct {
        const char* name;
        void (*run)(long, long);
    } scenarios[] = {{"alone", alone},
                     {"regions", regions},
                     {"barriers", barriers},
                     {"tasks", tasks},
                     {"awaited_tasks", awaited_tasks},
                     {"own_lock", own_lock},
                     {"shared_critical", shared_critical},
                     {"own_mutex", own_mutex},
                     {"shared_mutex", shared_mutex}};
    for (size_t i = 0; argc == 4 && i < sizeof scenarios / sizeof *scenarios; ++i) {
        if (strcmp(argv[1], scenarios[i].name) != 0) continue;
        time_pieces(scenarios[i].run, atol(argv[2]), atol(argv[3]));
        return 0;
    }
    return 2;
}
