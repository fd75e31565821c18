/* A unit with 4,096 functions, each with its own type, and one hot function that it registers with busy.c. */
#include "tests/sampling/programs/burn.h"

void add_unit(void (*work)(unsigned long));

#define TIMES_1(name)                                                   \
    __attribute__((used)) static long function_##name(long a, long b) { \
        struct type_##name {                                            \
            long c, d, e, f, g, h, i, j, k, l, m, n, o, p;              \
        } q = {.c = a, .p = b};                                         \
        return q.c + q.p;                                               \
    }
#define TIMES_4(name) TIMES_1(name##0) TIMES_1(name##1) TIMES_1(name##2) TIMES_1(name##3)
#define TIMES_16(name) TIMES_4(name##0) TIMES_4(name##1) TIMES_4(name##2) TIMES_4(name##3)
#define TIMES_64(name) TIMES_16(name##0) TIMES_16(name##1) TIMES_16(name##2) TIMES_16(name##3)
#define TIMES_256(name) TIMES_64(name##0) TIMES_64(name##1) TIMES_64(name##2) TIMES_64(name##3)
#define TIMES_1024(name) TIMES_256(name##0) TIMES_256(name##1) TIMES_256(name##2) TIMES_256(name##3)

TIMES_1024(a)
TIMES_1024(b)
TIMES_1024(c)
TIMES_1024(d)

static void work(unsigned long steps) { BURN(steps); }

__attribute__((constructor)) static void announce(void) { add_unit(work); }
