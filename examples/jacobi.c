/* Jacobi iteration for diffusion with saturating uptake, on a triangular plate.
 *
 * The rows get shorter towards the tip, so equal numbers of rows are unequal amounts of work.
 * docs/tutorial.md finds that and mends it.
 *
 * Usage: jacobi [SWEEPS [uptake]]    With a second argument, it also adds up what the plate takes up.
 */
#include <stdio.h>
#include <stdlib.h>

enum { SIZE = 1024 };

typedef double Row[SIZE];

__attribute__((noinline)) static void sweep(Row* old, Row* next) {
#pragma omp parallel for schedule(static)
    for (int i = 1; i < SIZE - 1; i++) {
        for (int j = 1; j < SIZE - 1 - i; j++) {
            const double neighbours = old[i - 1][j] + old[i + 1][j] + old[i][j - 1] + old[i][j + 1];
            const double uptake = 0.001 / (0.5 + old[i][j]);
            next[i][j] = neighbours / (4.0 + uptake);
        }
    }
}

__attribute__((noinline)) static double uptake_of(Row* plate) {
    double sum = 0;
    for (int row = 0; row < SIZE; row++) {
        for (int j = 0; j < SIZE - row; j++) sum += 0.001 * plate[row][j] / (0.5 + plate[row][j]);
    }
    return sum;
}

int main(int argc, char** argv) {
    static Row plates[2][SIZE];
    const int sweeps = argc > 1 ? abs(atoi(argv[1])) : 1000;
    for (int i = 0; i < SIZE; i++) {
        for (int j = 0; j < SIZE - i; j++) plates[0][i][j] = plates[1][i][j] = 1.0;
    }
    double taken_up = 0;
    for (int step = 0; step < sweeps; step++) {
        sweep(plates[step % 2], plates[1 - step % 2]);
        if (argc > 2) taken_up += uptake_of(plates[1 - step % 2]);
    }
    if (argc > 2) printf("taken up: %.1f\n", taken_up);
    printf("concentration at the centre after %d sweeps: %.6f\n", sweeps, plates[sweeps % 2][SIZE / 3][SIZE / 3]);
    return 0;
}
