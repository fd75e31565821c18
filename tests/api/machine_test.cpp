// The C API's layouts, topology, affinity, timers and power.
#include <gmock/gmock.h>
#include <hwloc.h>
#include <linux/mempolicy.h>
#include <sys/syscall.h>

#include <cmath>
#include <thread>

#include "api/energy_meters.h"
#include "config/machine/topology.h"
#include "core/base/clock.h"
#include "likwid-auto/likwid.h"
#include "tests/support/command.h"

namespace likwid_auto::api {
namespace {

using testing::ElementsAre;

// LIKWID 5.5's sizes, and the offsets of the fields that follow padding or moved between versions.
static_assert(sizeof(CpuInfo) == 128 && offsetof(CpuInfo, osname) == 40 && offsetof(CpuInfo, featureFlags) == 104);
static_assert(sizeof(HWThread) == 24 && offsetof(HWThread, apicId) == 12 && sizeof(CacheLevel) == 32);
static_assert(sizeof(CpuTopology) == 56 && offsetof(CpuTopology, threadPool) == 32 && sizeof(TreeNode) == 24);
static_assert(sizeof(NumaNode) == 56 && offsetof(NumaNode, distances) == 48 && sizeof(NumaTopology) == 16);
static_assert(sizeof(AffinityDomain) == 24 && sizeof(AffinityDomains) == 48);
static_assert(offsetof(AffinityDomains, numberOfAffinityDomains) == 32 && sizeof(TimerData) == 16);
static_assert(sizeof(PowerDomain) == 48 && sizeof(PowerInfo) == 328 && offsetof(PowerInfo, numDomains) == 80);
static_assert(offsetof(PowerInfo, domains) == 88 && sizeof(PowerData) == 24);

class SyntheticMachine {
public:
    explicit SyntheticMachine(const char* description) {
        forget();
        setenv("HWLOC_SYNTHETIC", description, 1);
    }
    ~SyntheticMachine() {
        unsetenv("HWLOC_SYNTHETIC");
        forget();
    }

private:
    static void forget() {
        affinity_finalize();
        numa_finalize();
        topology_finalize();
    }
};

constexpr const char* interleaved =
    "pack:2 l3:2 [numa(memory=1GiB)] l2:2 l1d:1 core:1 pu:2(indexes=0,8,1,9,2,10,3,11,4,12,5,13,6,14,7,15)";

std::vector<int> leaves_of(TreeNode* node) {
    if (tree_getChildNode(node) == nullptr) return {node->id};
    std::vector<int> leaves;
    for (TreeNode* child = tree_getChildNode(node); child != nullptr; child = tree_getNextNode(child)) {
        std::ranges::copy(leaves_of(child), std::back_inserter(leaves));
    }
    return leaves;
}

void expect_agreement(hwloc_topology_t hwloc) {
    const auto count = [&](hwloc_obj_type_t type) { return unsigned(hwloc_get_nbobjs_by_type(hwloc, type)); };
    const CpuTopology& ours = *get_cpuTopology();
    ASSERT_EQ(ours.numHWThreads, count(HWLOC_OBJ_PU));
    EXPECT_EQ(ours.numSockets, count(HWLOC_OBJ_PACKAGE));
    EXPECT_EQ(ours.numSockets * ours.numCoresPerSocket, count(HWLOC_OBJ_CORE));
    EXPECT_EQ(get_numaTopology()->numberOfNodes, count(HWLOC_OBJ_NUMANODE));
    EXPECT_EQ(get_affinityDomains()->numberOfCacheDomains, count(HWLOC_OBJ_L3CACHE));
    EXPECT_EQ(ours.cacheLevels[ours.numCacheLevels - 1].size,
              hwloc_get_obj_by_type(hwloc, HWLOC_OBJ_L3CACHE, 0)->attr->cache.size);
    const auto leaves = leaves_of(ours.topologyTree);
    for (unsigned i = 0; i < ours.numHWThreads; ++i) {
        hwloc_obj_t unit = hwloc_get_obj_by_type(hwloc, HWLOC_OBJ_PU, i);
        const HWThread& thread = ours.threadPool[unit->os_index];
        EXPECT_EQ(leaves.at(i), int(unit->os_index));
        EXPECT_EQ(thread.apicId, unit->os_index);
        EXPECT_EQ(thread.threadId, unit->sibling_rank);
        EXPECT_EQ(thread.coreId, unit->parent->os_index);
        EXPECT_EQ(thread.packageId, hwloc_get_ancestor_obj_by_type(hwloc, HWLOC_OBJ_PACKAGE, unit)->logical_index);
    }
}

TEST(ApiTopology, AgreesWithHwlocOnSyntheticMachines) {
    for (const char* description : {interleaved, "pack:1 l3:1 core:1 pu:1", "pack:4 die:2 [numa] l3:2 core:8 pu:4"}) {
        SCOPED_TRACE(description);
        const SyntheticMachine machine(description);
        hwloc_topology_t hwloc = nullptr;
        ASSERT_EQ(hwloc_topology_init(&hwloc), 0);
        ASSERT_EQ(hwloc_topology_load(hwloc), 0);
        expect_agreement(hwloc);
        hwloc_topology_destroy(hwloc);
    }
}

TEST(ApiTopology, DomainsNodesAndLists) {
    const SyntheticMachine machine(interleaved);
    const AffinityDomains& all = *get_affinityDomains();
    std::string tags;
    for (unsigned i = 0; i < all.numberOfAffinityDomains; ++i) tags += all.domains[i].tag;
    EXPECT_EQ(tags, "NS0S1D0D1C0C1C2C3M0M1M2M3");
    EXPECT_THAT(std::vector(all.domains[6].processorList, all.domains[6].processorList + 4), ElementsAre(2, 10, 3, 11));
    EXPECT_EQ(std::tuple(all.domains[6].numberOfCores, all.numberOfCoresPerCache), std::tuple(2U, 2U));
    const NumaNode& node = get_numaTopology()->nodes[2];
    EXPECT_EQ(std::tuple(node.totalMemory, node.numberOfProcessors, node.processors[1]), std::tuple(1U << 20, 4U, 12U));

    std::array list = {-1, -1, -1, -1};
    EXPECT_EQ(cpustr_to_cpulist("S:scatter", list.data(), 3), 3);
    EXPECT_THAT(list, ElementsAre(0, 4, 1, -1));
    EXPECT_EQ(nodestr_to_nodelist("3,M1", list.data(), 4), 2);
    EXPECT_THAT(list, ElementsAre(3, 1, 1, -1));
    EXPECT_EQ(sockstr_to_socklist("S0,S1", list.data(), 4), 2);
    EXPECT_EQ(sockstr_to_socklist("2", list.data(), 4), 0);
    EXPECT_EQ(cpustr_to_cpulist("0,x", list.data(), 4), 0);
    EXPECT_EQ(cpustr_to_cpulist(nullptr, list.data(), 4) + cpustr_to_cpulist("0", nullptr, 4), 0);
}

TEST(ApiAffinity, PinningDoesNotShrinkTheDomains) {
    const auto allowed = config::current_affinity();
    std::thread([&] {
        affinity_pinThread(allowed.back());
        affinity_pinThread(-1);
        affinity_pinProcesses(1, nullptr);
        EXPECT_THAT(config::current_affinity(), ElementsAre(allowed.back()));
        EXPECT_EQ(affinity_threadGetProcessorId(), allowed.back());
        topology_finalize();
        EXPECT_EQ(get_cpuTopology()->activeHWThreads, allowed.size());
    }).join();
}

TEST(ApiNuma, SetsThePolicy) {
    int mode = 0;
    if (syscall(SYS_get_mempolicy, &mode, nullptr, 0, nullptr, 0) != 0) GTEST_SKIP() << "no memory policies here";
    std::thread([&] {
        const int cpu = config::current_affinity().front();
        numa_setInterleaved(&cpu, 1);
        syscall(SYS_get_mempolicy, &mode, nullptr, 0, nullptr, 0);
        EXPECT_EQ(mode, MPOL_INTERLEAVE);
        std::vector<char> memory(100'000);
        numa_membind(&memory[1], memory.size() - 1, int(get_numaTopology()->nodes[0].id));
        syscall(SYS_get_mempolicy, &mode, nullptr, 0, &memory.back(), MPOL_F_ADDR);
        EXPECT_EQ(mode, MPOL_BIND);
    }).join();
}

TEST(ApiTimer, LiesBetweenTheSleepAndTheSystemsClock) {
    timer_init();
    TimerData timer;
    const auto before_ns = core::clock_ns();
    timer_start(&timer);
    EXPECT_EQ(timer_sleep(20'000), 0);
    timer_stop(&timer);
    EXPECT_LE(timer_print(&timer), double(core::clock_ns() - before_ns) / 1e9 * 1.01);
    EXPECT_GE(timer_print(&timer), 0.0198);
    timer_reset(&timer);
    EXPECT_EQ(timer_printCycles(&timer) + timer_printCycles(nullptr), 0U);
}

TEST(ApiPower, WithoutRaplNothingPassesForAMeasurement) {
    if (std::filesystem::exists("/sys/bus/event_source/devices/power")) GTEST_SKIP() << "this machine has RAPL";
    PowerData data{};
    EXPECT_EQ(power_init(0), 0);
    EXPECT_EQ(get_powerInfo()->hasRAPL, 0);
    EXPECT_EQ(power_start(&data, 0, PKG), -EIO);
    EXPECT_EQ(power_stop(nullptr, 0, PKG), -EINVAL);
    EXPECT_TRUE(std::isnan(power_printEnergy(&data)) && std::isnan(power_getEnergyUnit(99)));
    power_finalize();
}

// The kernel's software clock stands in for the energy counter.
TEST(ApiPower, ReadsEachSocketsCounterOnAStandIn) {
    if (counting::countable_tasks(0) != counting::Tasks{-1}) GTEST_SKIP() << "counting a whole CPU is not permitted";
    const test::Scratch root;
    const std::string pmu = "sys/bus/event_source/devices/power/";
    root.write(pmu + "type", "1\n");
    root.write(pmu + "cpumask", "0\n");
    root.write(pmu + "format/event", "config:0-7\n");
    root.write(pmu + "events/energy-pkg", "event=0x00\n");
    root.write(pmu + "events/energy-pkg.scale", "2.5e-10\n");
    root.write("sys/devices/system/cpu/online", "0-1\n");
    root.write("sys/devices/system/cpu/cpu1/topology/physical_package_id", "1\n");
    const EnergyMeters meters({config::find_architecture("SPR"), root.path(), {}});
    EXPECT_EQ(meters.joules_per_count(PKG), 2.5e-10);
    const auto before = meters.read(PKG, 0);
    timer_sleep(2000);
    ASSERT_TRUE(before);
    EXPECT_GE(meters.read(PKG, 0), *before + 1'900'000);
    EXPECT_FALSE(meters.read(PKG, 1) || meters.read(DRAM, 0) || meters.read(77, 0));
}

}  // namespace
}  // namespace likwid_auto::api
