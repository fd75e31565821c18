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

void run(void) {
    const int value = 7;
    int result = 0;
    MPI_Allreduce(&value, &result, 1, 3);
    printf("%d %d\n", MPI_Init(), result);
}
