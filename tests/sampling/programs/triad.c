/* triad (triad | recurrence): a loop that a compiler can vectorise, and one that none can. */
#include "tests/sampling/programs/burn.h"

enum { length = 1024 };
double a[length], b[length], c[length];

DISTINCT void add_scaled(double* restrict x, const double* y, const double* z, int count) {
    for (int i = 0; i < count; ++i) x[i] = y[i] + 3 * z[i]; /* triad */
}

DISTINCT void smooth(double* restrict x, const double* y, int count) {
    for (int i = 1; i < count; ++i) x[i] = 0.5 * x[i - 1] + y[i];
}

static void triad(void) {
    FOR_CPU_S (0.4) {
        for (int call = 0; call < 1000; ++call) add_scaled(a, b, c, length);
    }
}

static void recurrence(void) {
    FOR_CPU_S (0.4) {
        for (int call = 0; call < 1000; ++call) smooth(a, b, length);
    }
}

int main(int argc, char** argv) {
    static const struct Scenario scenarios[] = {SCENARIO(triad), SCENARIO(recurrence), {0, 0}};
    return run_scenario(scenarios, argc, argv);
}
