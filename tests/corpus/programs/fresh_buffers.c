/* Two regions each fill a buffer that is allocated and freed in every step. MENDED keeps the buffers.
 * Expected finding: page-faults */
#include <stddef.h>
#include <sys/mman.h>

#include "work.h"

enum { page = 4096, pages = 12000 };

static char* allocate(void) {
    char* buffer = mmap(NULL, (size_t)pages * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(buffer, (size_t)pages * page, MADV_NOHUGEPAGE);
    return buffer;
}

static void renew(char** buffer) {
#ifndef MENDED
    munmap(*buffer, (size_t)pages * page);
    *buffer = allocate();
#endif
}

int main(void) {
    char* buffer = allocate();
    for (int step = 0; step < 12; ++step) {
        renew(&buffer);
#pragma omp parallel for
        for (long i = 0; i < pages; ++i) work(buffer[i * page] = 3);
        renew(&buffer);
#pragma omp parallel for
        for (long i = 0; i < pages; ++i) work(buffer[i * page] = 4);
    }
}
