/* LIKWID's C API, as likwid-auto provides it. The structures have the layouts of LIKWID 5.5.
 * Link with `pkg-config --libs likwid-auto`. docs/c-api.md lists what differs from LIKWID and what is absent.
 *
 * Errors are negative errno values, NaN or NULL. The library owns what a getter returns, until the matching
 * finalize. Every function may be called from any thread. */
#ifndef LIKWID_AUTO_LIKWID_H
#define LIKWID_AUTO_LIKWID_H

#include <errno.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "likwid-marker.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* The version of LIKWID whose interface this is: 5.5.0. */
#ifndef LIKWID_MAJOR
#define LIKWID_MAJOR 5
#define LIKWID_RELEASE 5
#define LIKWID_MINOR 0
#endif
int likwid_getMajorVersion(void);
int likwid_getMinorVersion(void);
int likwid_getBugfixVersion(void);

/* ---- Topology ---- */

typedef struct {
    uint32_t family;
    uint32_t model;
    uint32_t stepping;
    uint32_t vendor; /* Arm's implementer. */
    uint32_t part;   /* Arm's part number. */
    uint64_t clock;  /* Always 0; use timer_getCpuClock. */
    int turbo;
    char* osname;     /* The model string. */
    char* name;       /* The same as osname. */
    char* short_name; /* The architecture, such as zen4. */
    char* features;   /* Upper case, separated by blanks. */
    int isIntel;
    char architecture[20]; /* As from uname -m. */
    int supportUncore;
    int supportClientmem;
    uint64_t featureFlags;
    uint32_t perf_version;
    uint32_t perf_num_ctr;
    uint32_t perf_width_ctr;
    uint32_t perf_num_fixed_ctr;
} CpuInfo, *CpuInfo_t;

typedef struct {
    uint32_t threadId; /* Its index among the hardware threads of its core. */
    uint32_t coreId;
    uint32_t packageId;
    uint32_t apicId; /* The OS's CPU number. */
    uint32_t dieId;
    uint32_t inCpuSet;
} HWThread;

typedef enum { NOCACHE, DATACACHE, INSTRUCTIONCACHE, UNIFIEDCACHE, ITLB, DTLB } CacheType;

typedef struct {
    uint32_t level;
    CacheType type;
    uint32_t associativity;
    uint32_t sets;
    uint32_t lineSize;
    uint32_t size;    /* Bytes. */
    uint32_t threads; /* The number of CPUs that share one such cache. */
    uint32_t inclusive;
} CacheLevel;

/* The levels are the root, sockets, cores and CPUs. */
typedef struct treeNode {
    int id;
    struct treeNode* llink; /* The first child. */
    struct treeNode* rlink; /* The next sibling. */
} TreeNode;

typedef struct {
    uint32_t numHWThreads;
    uint32_t activeHWThreads; /* Those that the process may use. */
    uint32_t numSockets;
    uint32_t numDies;
    uint32_t numCoresPerSocket;
    uint32_t numThreadsPerCore;
    uint32_t numCacheLevels;
    HWThread* threadPool;    /* Indexed by CPU number. */
    CacheLevel* cacheLevels; /* Data and unified caches, from L1 up. */
    struct treeNode* topologyTree;
} CpuTopology, *CpuTopology_t;

int topology_init(void);
void topology_finalize(void);
CpuInfo_t get_cpuInfo(void);
CpuTopology_t get_cpuTopology(void);
TreeNode* tree_getChildNode(TreeNode* node);
TreeNode* tree_getNextNode(TreeNode* node);

/* ---- NUMA ---- */

typedef struct {
    uint32_t id;
    uint64_t totalMemory; /* kB. */
    uint64_t freeMemory;
    uint32_t numberOfProcessors;
    uint32_t* processors;
    uint32_t numberOfDistances;
    uint32_t* distances;
} NumaNode;

typedef struct {
    uint32_t numberOfNodes;
    NumaNode* nodes;
} NumaTopology, *NumaTopology_t;

int numa_init(void);
void numa_finalize(void);
NumaTopology_t get_numaTopology(void);
int likwid_getNumberOfNodes(void);
/* Both set the calling thread's memory policy, over the nodes that hold these CPUs. */
void numa_setInterleaved(const int* cpus, int count);
void numa_setMembind(const int* cpus, int count);
/* Binds the pages of a range to a node. */
void numa_membind(void* address, size_t bytes, int node);

/* ---- Affinity ---- */

typedef struct {
    char* tag; /* N, S0, D0, C0, M0, ... */
    uint32_t numberOfProcessors;
    uint32_t numberOfCores;
    int* processorList; /* The allowed CPUs, with each core's siblings adjacent. */
} AffinityDomain;

typedef struct {
    uint32_t numberOfSocketDomains;
    uint32_t numberOfNumaDomains;
    uint32_t numberOfProcessorsPerSocket;
    uint32_t numberOfCacheDomains;
    uint32_t numberOfCoresPerCache;
    uint32_t numberOfProcessorsPerCache;
    uint32_t numberOfCudaDomains;
    uint32_t numberOfRocmDomains;
    uint32_t numberOfAffinityDomains;
    AffinityDomain* domains;
} AffinityDomains, *AffinityDomains_t;

int affinity_init(void);
void affinity_finalize(void);
AffinityDomains_t get_affinityDomains(void);
/* All three pin the calling thread. Threads that it starts later inherit its mask. */
void affinity_pinThread(int cpu);
void affinity_pinProcess(int cpu);
void affinity_pinProcesses(int count, const int* cpus);
int affinity_threadGetProcessorId(void);
int affinity_processGetProcessorId(void);

/* Each stores at most `capacity` numbers and returns how many. A bad expression gives 0 and a message. */
int cpustr_to_cpulist(const char* expression, int* cpus, int capacity);
int nodestr_to_nodelist(const char* list, int* nodes, int capacity);
int sockstr_to_socklist(const char* list, int* sockets, int capacity);

/* ---- Counter access. These do nothing, since perf_event needs no set-up. ---- */

typedef enum { ACCESSMODE_PERF = -1, ACCESSMODE_DIRECT = 0, ACCESSMODE_DAEMON = 1 } AccessMode;

void HPMmode(int mode);
int HPMinit(void);
int HPMaddThread(int cpu);
void HPMfinalize(void);

/* ---- Configuration ---- */

typedef struct {
    char* configFileName; /* These three are NULL. */
    char* topologyCfgFileName;
    char* daemonPath;
    char* groupPath;
    AccessMode daemonMode; /* ACCESSMODE_PERF. */
    int maxNumThreads;
    int maxNumNodes;
} Likwid_Configuration, *Configuration_t;

int init_configuration(void);
int destroy_configuration(void);
Configuration_t get_configuration(void);
/* Groups are then looked for in PATH/ARCHITECTURE/ first. */
int config_setGroupPath(const char* path);
void print_supportedCPUs(void);

/* ---- Counting on CPUs. A `thread` is an index into the list given to perfmon_init. ---- */

#define DEBUGLEV_ONLY_ERROR 0
#define DEBUGLEV_INFO 1
#define DEBUGLEV_DETAIL 2
#define DEBUGLEV_DEVELOP 3

int perfmon_init(int count, const int* cpus);
void perfmon_finalize(void);
void perfmon_setVerbosity(int level);
/* Takes a group's name or an event string, or NULL for LIKWID_EVENTS. Returns the new group's id. */
int perfmon_addEventSet(const char* events);
/* Makes a group the active one. It is needed before each start. */
int perfmon_setupCounters(int group);
int perfmon_startCounters(void);
int perfmon_stopCounters(void);
/* Each read ends an interval and begins the next. */
int perfmon_readCounters(void);
int perfmon_readCountersCpu(int cpu);
int perfmon_readGroupCounters(int group);
int perfmon_readGroupThreadCounters(int group, int thread);
int perfmon_switchActiveGroup(int group);

/* Totals over all intervals; the getLast functions give only the last interval. A negative `group` means the active
 * one. The result is NaN for what was not counted. */
double perfmon_getResult(int group, int event, int thread);
double perfmon_getLastResult(int group, int event, int thread);
double perfmon_getMetric(int group, int metric, int thread);
double perfmon_getLastMetric(int group, int metric, int thread);
double perfmon_getTimeOfGroup(int group);
double perfmon_getLastTimeOfGroup(int group);

int perfmon_getNumberOfGroups(void);
int perfmon_getNumberOfThreads(void);
int perfmon_getIdOfActiveGroup(void);
int perfmon_getNumberOfEvents(int group);
int perfmon_getNumberOfMetrics(int group);
char* perfmon_getEventName(int group, int event);
char* perfmon_getCounterName(int group, int event);
char* perfmon_getMetricName(int group, int metric);
char* perfmon_getGroupName(int group);
char* perfmon_getGroupInfoShort(int group);
char* perfmon_getGroupInfoLong(int group);

/* The groups of this CPU. Returns their number; perfmon_returnGroups frees the three arrays. */
int perfmon_getGroups(char*** names, char*** short_infos, char*** long_infos);
void perfmon_returnGroups(int count, char** names, char** short_infos, char** long_infos);

/* ---- Marker files. First add the groups that the run used, in the same order. `row` indexes a region's rows. ---- */

/* Returns the number of regions. */
int perfmon_readMarkerFile(const char* path);
void perfmon_destroyMarkerResults(void);
int perfmon_getNumberOfRegions(void);
char* perfmon_getTagOfRegion(int region);
int perfmon_getGroupOfRegion(int region);
int perfmon_getEventsOfRegion(int region);
int perfmon_getMetricsOfRegion(int region);
int perfmon_getThreadsOfRegion(int region);
int perfmon_getCpulistOfRegion(int region, int capacity, int* cpus);
int perfmon_getCountOfRegion(int region, int row);
double perfmon_getTimeOfRegion(int region, int row);
double perfmon_getResultOfRegionThread(int region, int event, int row);
double perfmon_getMetricOfRegionThread(int region, int metric, int row);

/* ---- Timers, in ticks of the time-stamp counter ---- */

typedef union {
    uint64_t int64;
    struct {
        uint32_t lo;
        uint32_t hi;
    } int32;
} TscCounter;

typedef struct {
    TscCounter start;
    TscCounter stop;
} TimerData;

void timer_init(void);
void timer_finalize(void);
void timer_start(TimerData* timer);
void timer_stop(TimerData* timer);
void timer_reset(TimerData* timer);
/* These two print nothing: they return the seconds, and the ticks, from start to stop. */
double timer_print(const TimerData* timer);
uint64_t timer_printCycles(const TimerData* timer);
/* Ticks per second. */
uint64_t timer_getCpuClock(void);
uint64_t timer_getCycleClock(void);
/* What a start and a stop themselves take, in ticks. */
uint64_t timer_getBaseline(void);
/* The CPU's present frequency in Hz; 0 where the kernel does not tell. */
uint64_t timer_getCpuClockCurrent(int cpu);
int timer_sleep(unsigned long microseconds);

/* ---- Energy, from RAPL ---- */

#define NUM_POWER_DOMAINS 5
#define POWER_DOMAIN_SUPPORT_STATUS 1U
#define POWER_DOMAIN_SUPPORT_LIMIT 2U
#define POWER_DOMAIN_SUPPORT_POLICY 4U
#define POWER_DOMAIN_SUPPORT_PERF 8U
#define POWER_DOMAIN_SUPPORT_INFO 16U

typedef enum { PKG, PP0, PP1, DRAM, PLATFORM } PowerType;

extern const char* power_names[NUM_POWER_DOMAINS];

typedef struct {
    int numSteps;
    double* steps;
} TurboBoost;

typedef struct {
    PowerType type;
    uint32_t supportFlags;
    double energyUnit; /* Joules for each count. */
    double tdp;
    double minPower;
    double maxPower;
    double maxTimeWindow;
} PowerDomain;

typedef struct {
    double baseFrequency; /* MHz. */
    double minFrequency;
    TurboBoost turbo;
    int hasRAPL;
    double powerUnit;
    double timeUnit;
    double uncoreMinFreq;
    double uncoreMaxFreq;
    uint8_t perfBias;
    int statusRegWidth;
    int numDomains;
    PowerDomain domains[NUM_POWER_DOMAINS];
} PowerInfo, *PowerInfo_t;

typedef struct {
    int domain;
    uint64_t before;
    uint64_t after;
} PowerData, *PowerData_t;

/* 1 if the energy of that CPU's socket can be read, else 0. */
int power_init(int cpu);
void power_finalize(void);
PowerInfo_t get_powerInfo(void);
int power_start(PowerData_t data, int cpu, PowerType type);
int power_stop(PowerData_t data, int cpu, PowerType type);
/* Joules from start to stop. */
double power_printEnergy(const PowerData* data);
double power_getEnergyUnit(int domain);

/* ---- Temperatures, frequencies and the GPUs' topology. They exist so that bindings build, and always fail: a
 * frequency is 0, a text is NULL, freq_setGovernor returns 0, and every other int is negative. ---- */

void thermal_init(int cpu);
int thermal_read(int cpu, uint32_t* celsius);
int thermal_tread(int socket, int cpu, uint32_t* celsius);

int freq_init(void);
void freq_finalize(void);
uint64_t freq_getCpuClockCurrent(int cpu);
uint64_t freq_getCpuClockBase(int cpu);
uint64_t freq_getCpuClockMax(int cpu);
uint64_t freq_getCpuClockMin(int cpu);
uint64_t freq_getConfCpuClockMax(int cpu);
uint64_t freq_getConfCpuClockMin(int cpu);
uint64_t freq_setCpuClockMax(int cpu, uint64_t frequency);
uint64_t freq_setCpuClockMin(int cpu, uint64_t frequency);
int freq_getTurbo(int cpu);
int freq_setTurbo(int cpu, int on);
char* freq_getGovernor(int cpu);
int freq_setGovernor(int cpu, const char* governor);
char* freq_getAvailFreq(int cpu);
char* freq_getAvailGovs(int cpu);
uint64_t freq_getUncoreFreqCur(int socket);
uint64_t freq_getUncoreFreqMax(int socket);
uint64_t freq_getUncoreFreqMin(int socket);
int freq_setUncoreFreqMax(int socket, uint64_t frequency);
int freq_setUncoreFreqMin(int socket, uint64_t frequency);

int topology_gpu_init(void);
void topology_gpu_finalize(void);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
