/* busy work STEPS: each thread does that much arithmetic.
 * busy gaps SECONDS: each thread watches the clock. It prints the largest share of time that one was interrupted for.
 * busy units SECONDS: runs a function of each unit that is linked in, and prints the clock as its last act. */
#include "tests/sampling/programs/burn.h"

static void (*units[64])(unsigned long);
static int unit_count;

void add_unit(void (*work)(unsigned long)) { units[unit_count++] = work; }

/* Gives the stacks that are sampled some depth. */
static DISTINCT void descend(int depth, unsigned long steps) { /* NOLINT(misc-no-recursion) */
    if (depth > 0)
        descend(depth - 1, steps);
    else
        BURN(steps);
    __asm__ volatile("");
}

static double interrupted_share(double seconds) {
    const double start = now_s();
    double lost = 0;
    for (double last = start; last - start < seconds;) {
        const double now = now_s();
        if (now - last > 1e-6) lost += now - last;
        last = now;
    }
    return lost / seconds;
}

int main(int argc, char** argv) {
    REQUIRE(argc == 3);
    const double amount = atof(argv[2]);
    double worst = 0;
#pragma omp parallel reduction(max : worst)
    {
        if (strcmp(argv[1], "work") == 0) descend(20, (unsigned long)amount);
        if (strcmp(argv[1], "gaps") == 0) worst = interrupted_share(amount);
        for (int i = 0; strcmp(argv[1], "units") == 0 && i < unit_count; ++i) {
            FOR_CPU_S (amount / unit_count) units[i](steps_per_ms / 10);
        }
    }
    printf("%.9f\n", strcmp(argv[1], "gaps") == 0 ? worst : now_s());
    return 0;
}
