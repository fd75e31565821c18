/* Runs a parallel region, and prints the name of each file of the unpacked tarball that it has mapped. */
#include <stdio.h>
#include <string.h>

int main(void) {
    int threads = 0;
#pragma omp parallel reduction(+ : threads)
    ++threads;

    char line[4096];
    FILE* maps = fopen("/proc/self/maps", "r");
    if (maps == NULL || threads == 0) return 1;
    while (fgets(line, sizeof line, maps) != NULL) {
        if (strstr(line, "/tmp/moved/") != NULL) fputs(strrchr(line, '/') + 1, stdout);
    }
    return fclose(maps);
}
