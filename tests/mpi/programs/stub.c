// A plug-in with a serial stub of MPI, whose handles mean nothing to a real one.
#include <stdio.h>

#ifndef NUMBER
#define NUMBER 1
#endif
static const int number = NUMBER;

int MPI_Init(void) { return 10 * number; }

int MPI_Allreduce(const int* from, int* to, int count, int type) {
    *to = *from * count * type * number;
    return 0;
}

// It has more arguments than go in registers.
long MPI_Sendrecv(long a, long b, long c, long d, long e, long f, long g, long h, long i, long j, long k, long l,
                  long m) {
    const long digits[] = {a, b, c, d, e, f, g, h, i, j, k, l, m};
    long all = 0;
    for (int n = 0; n < 13; ++n) all = 16 * all + digits[n];
    return all;
}

void run(void) {
    const int value = 7;
    int result = 0;
    MPI_Allreduce(&value, &result, 1, 3);
    printf("%d %d %lx\n", MPI_Init(), result, MPI_Sendrecv(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13));
}
