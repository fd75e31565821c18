// What timing an MPI call costs. Run it on two ranks under the launcher. Each case calls MPI_X, which we time, and
// PMPI_X, which we do not see, in turns.
#include <mpi.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { rounds = 41, repeats = 20000 };
static int rank;
static double out, in;

#define CALL(name, ...) (timed ? MPI_##name(__VA_ARGS__) : PMPI_##name(__VA_ARGS__))

static void test(int timed) {
    MPI_Request none = MPI_REQUEST_NULL;
    int flag;
    CALL(Test, &none, &flag, MPI_STATUS_IGNORE);
}

static void allreduce(int timed) { CALL(Allreduce, &out, &in, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_SELF); }

static void exchange(int timed) {
    MPI_Request requests[2];
    CALL(Irecv, &in, 1, MPI_DOUBLE, 0, 0, MPI_COMM_SELF, &requests[0]);
    CALL(Isend, &out, 1, MPI_DOUBLE, 0, 0, MPI_COMM_SELF, &requests[1]);
    CALL(Waitall, 2, requests, MPI_STATUSES_IGNORE);
}  // NOLINT(clang-analyzer-optin.mpi.MPI-Checker): it does not know PMPI_Waitall.

static void send_and_receive(int timed) {
    CALL(Bsend, &out, 1, MPI_DOUBLE, 0, 0, MPI_COMM_SELF);
    CALL(Recv, &in, 1, MPI_DOUBLE, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
}

static void ping_pong(int timed) {
    if (rank == 0) CALL(Send, &out, 1, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD);
    CALL(Recv, &in, 1, MPI_DOUBLE, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (rank == 1) CALL(Send, &out, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
}

static int by_value(const void* left, const void* right) {
    return (*(const double*)left > *(const double*)right) - (*(const double*)left < *(const double*)right);
}

static double median(double* values) {
    qsort(values, rounds, sizeof *values, by_value);
    return values[rounds / 2];
}

static void compare(const char* name, void (*body)(int), int calls) {
    double ns[2][rounds];
    double more[rounds];
    double ratios[rounds];
    for (int round = 0; round < rounds; ++round) {
        for (int turn = 0; turn < 2; ++turn) {
            const int timed = (turn + round) % 2;
            const double start = PMPI_Wtime();
            for (int i = 0; i < repeats; ++i) body(timed);
            ns[timed][round] = (PMPI_Wtime() - start) * 1e9 / repeats / calls;
        }
        more[round] = ns[1][round] - ns[0][round];
        ratios[round] = ns[1][round] / ns[0][round];
    }
    if (rank == 0)
        printf("%-40s%10.1f%10.1f%10.1f%10.2f\n", name, median(ns[0]), median(ns[1]), median(more), median(ratios));
}

int main(void) {
    static char buffer[4096];
    int level;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Buffer_attach(buffer, sizeof buffer);
    if (rank == 0) {
        printf("%-40s%10s%10s%10s%10s   target: at most 50 ns more\n", "ns for a call", "bare", "timed", "more",
               "ratio");
        compare("MPI_Test", test, 1);
        compare("MPI_Bsend, MPI_Recv", send_and_receive, 2);
        compare("MPI_Irecv, MPI_Isend, MPI_Waitall", exchange, 3);
        compare("MPI_Allreduce", allreduce, 1);
#pragma omp parallel num_threads(2)
        if (omp_get_thread_num() == 0) compare("MPI_Allreduce in a team", allreduce, 1);
    }
    // The other rank sleeps meanwhile, since it may share a core with this one.
    MPI_Request request;
    MPI_Ibarrier(MPI_COMM_WORLD, &request);
    for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE) == 0 && !done;) usleep(1000);
    compare("8-byte ping-pong, one way", ping_pong, 2);
    MPI_Finalize();
    return 0;
}
