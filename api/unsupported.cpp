// What LIKWID does through its privileged daemon. Bindings refer to these functions, so they exist, and each fails in
// the way in which LIKWID's does.
#include "likwid-auto/likwid.h"

void thermal_init(int) {}
int thermal_read(int, uint32_t*) { return -ENOTSUP; }
int thermal_tread(int, int, uint32_t*) { return -ENOTSUP; }

int freq_init() { return -ENOTSUP; }
void freq_finalize() {}
uint64_t freq_getCpuClockCurrent(int) { return 0; }
uint64_t freq_getCpuClockBase(int) { return 0; }
uint64_t freq_getCpuClockMax(int) { return 0; }
uint64_t freq_getCpuClockMin(int) { return 0; }
uint64_t freq_getConfCpuClockMax(int) { return 0; }
uint64_t freq_getConfCpuClockMin(int) { return 0; }
uint64_t freq_setCpuClockMax(int, uint64_t) { return 0; }
uint64_t freq_setCpuClockMin(int, uint64_t) { return 0; }
int freq_getTurbo(int) { return -ENOTSUP; }
int freq_setTurbo(int, int) { return -ENOTSUP; }
char* freq_getGovernor(int) { return nullptr; }
int freq_setGovernor(int, const char*) { return 0; }
char* freq_getAvailFreq(int) { return nullptr; }
char* freq_getAvailGovs(int) { return nullptr; }
uint64_t freq_getUncoreFreqCur(int) { return 0; }
uint64_t freq_getUncoreFreqMax(int) { return 0; }
uint64_t freq_getUncoreFreqMin(int) { return 0; }
int freq_setUncoreFreqMax(int, uint64_t) { return -ENOTSUP; }
int freq_setUncoreFreqMin(int, uint64_t) { return -ENOTSUP; }

int topology_gpu_init() { return -ENODEV; }
void topology_gpu_finalize() {}
