/* A library whose exported function does a third of its work itself, and the rest in one that is not exported. */
#include "tests/sampling/programs/burn.h"

static DISTINCT void hidden_work(unsigned long steps);

void NAME(void) {
    FOR_CPU_S (0.4) {
        BURN(5 * steps_per_ms); /* exported */
        hidden_work(10 * steps_per_ms);
    }
}

static DISTINCT void hidden_work(unsigned long steps) { BURN(steps); }
