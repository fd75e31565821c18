// On three ranks, one or more calls of each family, with exact sizes. Arguments that the standard ignores are invalid.
#include <mpi.h>
#include <stdio.h>

enum { ranks = 3 };
static int rank, next, previous;
static double out[64], in[64];
static double total;

static void keep(void) {
    for (int i = 0; i < 64; ++i) total += in[i] * (i + 1);
}

__attribute__((noinline)) static void point_to_point(void) {
    MPI_Request requests[3] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL, MPI_REQUEST_NULL};
    for (int i = 0; i < 5; ++i) {
        if (rank == 0) MPI_Send(out, 4, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD);                                  // send
        if (rank == 1) MPI_Recv(in, 64, MPI_DOUBLE, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);  // receive
    }
    MPI_Ssend(out, 64, MPI_DOUBLE, MPI_PROC_NULL, 0, MPI_COMM_WORLD);
    MPI_Irecv(in, 10, MPI_DOUBLE, previous, 1, MPI_COMM_WORLD, &requests[0]);
    MPI_Isend(out, 2, MPI_DOUBLE, next, 1, MPI_COMM_WORLD, &requests[2]);
    MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
    keep();
    MPI_Status status;
    MPI_Sendrecv(out, 3, MPI_DOUBLE, next, 2, in, 64, MPI_DOUBLE, previous, 2, MPI_COMM_WORLD, &status);
    total += status.MPI_SOURCE;
    for (int i = 0, flag = 0; i < 7; ++i) MPI_Test(&requests[1], &flag, MPI_STATUS_IGNORE);
    keep();
}

__attribute__((noinline)) static void collectives(void) {
    const int counts[ranks] = {1, 2, 3};
    const int places[ranks] = {0, 8, 16};
    const int is_root = rank == 1;
    const MPI_Datatype at_root = is_root ? MPI_DOUBLE : MPI_DATATYPE_NULL;
    const MPI_Datatype elsewhere = is_root ? MPI_DATATYPE_NULL : MPI_DOUBLE;
    for (int i = 0; i < 200; ++i) MPI_Allreduce(out, in, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);  // dot
    MPI_Bcast(in, 5, MPI_DOUBLE, 1, MPI_COMM_WORLD);
    MPI_Gather(is_root ? MPI_IN_PLACE : out, 2, elsewhere, in, 2, at_root, 1, MPI_COMM_WORLD);
    MPI_Gatherv(is_root ? MPI_IN_PLACE : out, counts[rank], elsewhere, in, is_root ? counts : NULL, places, at_root, 1,
                MPI_COMM_WORLD);
    keep();
    MPI_Scatterv(out, is_root ? counts : NULL, places, at_root, is_root ? MPI_IN_PLACE : in, counts[rank], elsewhere, 1,
                 MPI_COMM_WORLD);
    MPI_Allgatherv(MPI_IN_PLACE, 9, MPI_DATATYPE_NULL, in, counts, places, MPI_DOUBLE, MPI_COMM_WORLD);
    keep();
    MPI_Alltoall(out, 2, MPI_DOUBLE, in, 2, MPI_DOUBLE, MPI_COMM_WORLD);
    MPI_Request request;
    MPI_Iallreduce(out, in, 4, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    keep();

    MPI_Comm part;
    MPI_Comm between;
    MPI_Comm_split(MPI_COMM_WORLD, rank == 0, 0, &part);
    MPI_Intercomm_create(part, 0, MPI_COMM_WORLD, rank == 0 ? 1 : 0, 7, &between);
    MPI_Reduce(out, in, 1, MPI_DOUBLE, MPI_SUM, rank == 0 ? MPI_ROOT : 0, between);
    MPI_Comm_free(&between);
    MPI_Comm_free(&part);
    keep();
}

__attribute__((noinline)) static void windows_and_files(void) {
    MPI_Win window;
    double* shown;
    MPI_Win_allocate(sizeof in, sizeof *in, MPI_INFO_NULL, MPI_COMM_WORLD, &shown, &window);
    MPI_Win_fence(0, window);
    MPI_Put(out, 6, MPI_DOUBLE, next, 0, 6, MPI_DOUBLE, window);
    MPI_Win_fence(0, window);
    total += shown[5];
    MPI_Win_free(&window);

    MPI_File file;
    MPI_File_open(MPI_COMM_WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL,
                  &file);
    MPI_File_write_at_all(file, rank * (MPI_Offset)sizeof out, out, 64, MPI_DOUBLE, MPI_STATUS_IGNORE);
    MPI_Barrier(MPI_COMM_WORLD);  // Another rank may be writing this one's part.
    MPI_File_read_at(file, rank * (MPI_Offset)sizeof out, in, 8, MPI_DOUBLE, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
    keep();
}

int main(int count, char** arguments) {
    MPI_Init(&count, &arguments);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    next = (rank + 1) % ranks;
    previous = (rank + ranks - 1) % ranks;
    for (int i = 0; i < 64; ++i) out[i] = 100 * rank + i;
    point_to_point();
    collectives();
    windows_and_files();
    double totals[ranks];
    MPI_Allgather(&total, 1, MPI_DOUBLE, totals, 1, MPI_DOUBLE, MPI_COMM_WORLD);
    if (rank == 0) printf("%.0f %.0f %.0f\n", totals[0], totals[1], totals[2]);
    MPI_Finalize();
    return 0;
}
