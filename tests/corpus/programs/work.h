/* Work of a fixed number of instructions, which needs neither memory nor the kernel. */
#ifndef LIKWID_AUTO_TESTS_CORPUS_WORK_H
#define LIKWID_AUTO_TESTS_CORPUS_WORK_H

/* A unit takes about a microsecond. */
__attribute__((noinline)) static void work(long units) {
    for (long step = 0, value = 1; step < 1000 * units; ++step) {
        value *= value;
        __asm__ volatile("" : "+r"(value));
    }
}

#endif
