/* Prints what Debian's LIKWID reads from a marker file: the number of regions, then each one's tag, rows and calls.
 * Its reader works only after perfmon_init, so it is shown a CPU that it knows, with /dev/zero for the registers. */
#include <fcntl.h>
#include <likwid.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const char* redirected(const char* path) { return strncmp(path, "/dev/cpu/", 9) == 0 ? "/dev/zero" : path; }

int open(const char* path, int flags, ...) { return openat(AT_FDCWD, redirected(path), flags, 0600); }

int __open_2(const char* path, int flags) { return open(path, flags); }

int access(const char* path, int mode) { return faccessat(AT_FDCWD, redirected(path), mode, 0); }

int main(int argc, char** argv) {
    enum { direct_access = 0, amd_zen_family = 0x17, zen2_model = 0x31 };
    const int cpus[] = {0};
    topology_init();
    numa_init();
    affinity_init();
    get_cpuInfo()->family = amd_zen_family;
    get_cpuInfo()->model = zen2_model;
    get_cpuInfo()->isIntel = 0;
    get_cpuInfo()->supportUncore = 0; /* On a Xeon it would look for PCI devices. */
    HPMmode(direct_access);
    if (argc != 2 || perfmon_init(1, cpus) != 0) return 1;
    const int regions = perfmon_readMarkerFile(argv[1]);
    printf("%d\n", regions);
    for (int region = 0; region < regions; ++region) {
        printf("%s|%d|%d\n", perfmon_getTagOfRegion(region), perfmon_getThreadsOfRegion(region),
               perfmon_getCountOfRegion(region, 0));
    }
    return 0;
}
