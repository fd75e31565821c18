// Ranks that are late by sleeping, in the way that the argument names. Rank 0 prints a line for each rank, with two
// bounds on its wait in step(): by the times at which the ranks entered, and by those at which they left too.
#include <likwid-marker.h>
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { most_steps = 400 };
static int rank, size, steps;
static double entered[most_steps], left[most_steps];
static MPI_Comm together;

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

__attribute__((noinline)) static void step(void) {
    double value = 1;
    entered[steps] = now();
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_SUM, together);
    left[steps++] = now();
}

__attribute__((noinline)) static void message(void) {
    double value = 1;
    entered[steps] = now();
    if (rank == 1) MPI_Send(&value, 1, MPI_DOUBLE, 0, 0, together);
    if (rank == 0) MPI_Recv(&value, 1, MPI_DOUBLE, 1, 0, together, MPI_STATUS_IGNORE);
    left[steps++] = now();
}

__attribute__((noinline)) static void crunch(long rounds) {
    static volatile double sum;
    for (long i = 0; i < rounds; ++i) sum = sum * 0.5 + 1;
}

static void print_bounds(void) {
    double last_entry[most_steps];
    double first_exit[most_steps];
    double bounds[2] = {0, 0};
    double all[2 * 16];
    PMPI_Allreduce(entered, last_entry, steps, MPI_DOUBLE, MPI_MAX, together);
    PMPI_Allreduce(left, first_exit, steps, MPI_DOUBLE, MPI_MIN, together);
    for (int i = 0; i < steps; ++i) {
        bounds[0] += last_entry[i] - entered[i];
        bounds[1] += last_entry[i] - entered[i] + left[i] - first_exit[i];
    }
    PMPI_Gather(bounds, 2, MPI_DOUBLE, all, 2, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    for (int i = 0; rank == 0 && i < 2 * size; i += 2) printf("%f %f\n", all[i], all[i + 1]);
}

static void* communicate(void* unused) {
    for (int i = 0; i < 10; ++i) {
        if (rank == 1) usleep(30000);
        step();
    }
    return unused;
}

static void poll_for_message(void) {
    double value = 1;
    MPI_Request request;
    if (rank == 1) {
        usleep(400000);
        MPI_Send(&value, 1, MPI_DOUBLE, 0, 0, together);
        return;
    }
    MPI_Irecv(&value, 1, MPI_DOUBLE, 1, 0, together, &request);
    for (int done = 0; !done;) MPI_Test(&request, &done, MPI_STATUS_IGNORE);
}  // NOLINT(clang-analyzer-optin.mpi.MPI-Checker): the test ends the request.

static void hang(void) {
    int pid = getpid();
    MPI_Bcast(&pid, 1, MPI_INT, 0, together);
    LIKWID_MARKER_START(rank == 0 ? "exchange" : "stuck");
    if (rank == 0) MPI_Barrier(together);  // hangs
    usleep(300000);
    kill(pid, SIGKILL);
    raise(SIGKILL);
}

static void one_step(const char* way, int number) {
    if (strcmp(way, "same") == 0) {
        LIKWID_MARKER_START("solve");
        LIKWID_MARKER_START("balanced");
        usleep(1000);
        LIKWID_MARKER_STOP("balanced");
        LIKWID_MARKER_START("uneven");
        usleep(rank == 1 ? 30000 : 1000);
        LIKWID_MARKER_STOP("uneven");
        step();
        LIKWID_MARKER_STOP("solve");
    } else if (strcmp(way, "turns") == 0) {
        if (number % size == rank) usleep(2000);
        step();
    } else if (strcmp(way, "pairs") == 0) {
        if (rank == 1 || rank == 2) usleep(rank == 1 ? 30000 : 15000);
        step();
    } else if (strcmp(way, "message") == 0) {
        if (rank == 1) usleep(30000);
        message();
    } else if (strcmp(way, "busy") == 0) {
        crunch(rank == 1 ? 15000000 : 1000000);
        step();
    } else if (strcmp(way, "master") == 0) {
        if (rank == 1) usleep(30000);
#pragma omp parallel num_threads(2)
        {
#pragma omp master
            step();
#pragma omp barrier
            usleep(100);
        }
    }
}

static void spin(void) {
    LIKWID_MARKER_START("polls");
    for (int i = 0, done; i < 4000000; ++i) {
        MPI_Request none = MPI_REQUEST_NULL;
        MPI_Test(&none, &done, MPI_STATUS_IGNORE);
    }
    LIKWID_MARKER_STOP("polls");
}

int main(int count, char** arguments) {
    const char* way = arguments[1];
    int level;
    pthread_t thread;
    MPI_Init_thread(&count, &arguments, MPI_THREAD_SERIALIZED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    // A communicator that is freed leaves its handle to one with other members.
    MPI_Comm_dup(MPI_COMM_WORLD, &together);
    MPI_Barrier(together);
    MPI_Comm_free(&together);
    MPI_Comm_split(MPI_COMM_WORLD, strcmp(way, "pairs") == 0 ? rank / 2 : 0, 0, &together);
    if (strcmp(way, "hang") == 0) hang();
    if (strcmp(way, "poll") == 0) poll_for_message();
    if (strcmp(way, "spin") == 0) spin();
    if (strcmp(way, "thread") == 0 && pthread_create(&thread, NULL, communicate, NULL) == 0) pthread_join(thread, NULL);
    for (int i = 0; i < (strcmp(way, "turns") == 0 ? most_steps : 12); ++i) one_step(way, i);
    print_bounds();
    MPI_Finalize();
    return 0;
}
