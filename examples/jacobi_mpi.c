/* The plate of jacobi.c, split over MPI ranks. With equal numbers of rows, rank 0 has most of the cells.
 * docs/tutorial.md finds that and mends it.
 */
#include <mpi.h>
#include <stdio.h>

enum { SIZE = 1024, SWEEPS = 4000 };

typedef double Row[SIZE];

/* Two ways to split the plate. Each gives the first row of a rank. */
int by_rows(int rank, int ranks) { return 1 + rank * (SIZE - 2) / ranks; }

int by_cells(int rank, int ranks) {
    int left = SIZE - 2; /* These last rows are a triangle with the cells of this rank and the later ones. */
    while ((long)left * left * ranks > (long)(SIZE - 2) * (SIZE - 2) * (ranks - rank)) left--;
    return SIZE - 1 - left;
}

__attribute__((noinline)) static void sweep(Row* old, Row* next, int first, int end) {
    for (int i = first; i < end; i++) {
        for (int j = 1; j < SIZE - 1 - i; j++) {
            const double neighbours = old[i - 1][j] + old[i + 1][j] + old[i][j - 1] + old[i][j + 1];
            next[i][j] = neighbours / (4.0 + 0.001 / (0.5 + old[i][j]));
        }
    }
}

static void exchange(Row sent, int to, Row received, int from) {
    MPI_Sendrecv(sent, SIZE, MPI_DOUBLE, to, 0, received, SIZE, MPI_DOUBLE, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

int main(int argc, char** argv) {
    static Row plates[2][SIZE];
    int rank = 0;
    int ranks = 1;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    int (*const split)(int, int) = by_rows;
    const int first = split(rank, ranks);
    const int end = split(rank + 1, ranks);
    const int above = rank > 0 ? rank - 1 : MPI_PROC_NULL;
    const int below = rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL;

    for (int i = 0; i < SIZE; i++) {
        for (int j = 0; j < SIZE - i; j++) plates[0][i][j] = plates[1][i][j] = 1.0;
    }
    for (int step = 0; step < SWEEPS; step++) {
        Row* next = plates[1 - step % 2];
        sweep(plates[step % 2], next, first, end);
        exchange(next[first], above, next[end], below);
        exchange(next[end - 1], below, next[first - 1], above);
    }
    if (first <= SIZE / 3 && SIZE / 3 < end)
        printf("concentration at the centre after %d sweeps: %.6f\n", SWEEPS, plates[SWEEPS % 2][SIZE / 3][SIZE / 3]);
    MPI_Finalize();
    return 0;
}
