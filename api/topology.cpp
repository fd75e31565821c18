// topology_init and its structures.
#include <sys/utsname.h>

#include <algorithm>
#include <cstdlib>
#include <deque>
#include <memory>

#include "api/entry.h"
#include "api/layout.h"
#include "config/machine/machine.h"
#include "likwid-auto/likwid.h"
#include "support/text.h"

namespace likwid_auto::api {
namespace {

using config::HardwareThread;

/// Owns the strings and arrays that CpuInfo and CpuTopology point to.
struct TopologyStorage {
    profile::Machine machine = config::describe_machine({});
    std::string features;
    std::vector<HWThread> pool;
    std::vector<CacheLevel> caches;
    std::deque<TreeNode> tree;
};

struct TopologyState {
    CpuInfo info{};
    CpuTopology topology{};
    std::unique_ptr<TopologyStorage> storage;
};

std::string cpuinfo(std::string_view x86_key, std::string_view arm_key) {
    const std::string value = config::labelled_value("/proc/cpuinfo", x86_key);
    return value.empty() ? config::labelled_value("/proc/cpuinfo", arm_key) : value;
}

std::uint32_t cpuinfo_number(std::string_view x86_key, std::string_view arm_key) {
    return static_cast<std::uint32_t>(std::strtoul(cpuinfo(x86_key, arm_key).c_str(), nullptr, 0));
}

CpuInfo describe_cpu(TopologyStorage& storage) {
    CpuInfo info{};
    info.family = cpuinfo_number("cpu family", "CPU architecture");
    info.model = cpuinfo_number("model", "CPU variant");
    info.stepping = cpuinfo_number("stepping", "CPU revision");
    info.vendor = cpuinfo_number("CPU implementer", "CPU implementer");
    info.part = cpuinfo_number("CPU part", "CPU part");
    info.isIntel = cpuinfo("vendor_id", "vendor_id") == "GenuineIntel" ? 1 : 0;
    storage.features = upper(cpuinfo("flags", "Features"));
    const auto features = words(storage.features);
    info.turbo = std::ranges::count(features, "IDA") + std::ranges::count(features, "CPB") > 0 ? 1 : 0;
    info.features = storage.features.data();
    info.osname = info.name = storage.machine.cpu_name.data();
    info.short_name = storage.machine.architecture.data();
    utsname system{};
    uname(&system);
    std::string_view(system.machine).copy(info.architecture, sizeof info.architecture - 1);
    return info;
}

std::uint32_t as_field(auto number) { return static_cast<std::uint32_t>(number); }

std::vector<HWThread> make_pool(const std::vector<HardwareThread>& threads) {
    // Callers index the pool by CPU number, so an offline CPU also gets an entry, with inCpuSet 0.
    std::vector<HWThread> pool(as_field(std::ranges::max(threads, {}, &HardwareThread::id).id) + 1);
    for (std::uint32_t cpu = 0; cpu < pool.size(); ++cpu) pool[cpu].apicId = cpu;
    for (const auto& thread : threads) {
        pool[as_field(thread.id)] = {as_field(thread.sibling), as_field(thread.os_core), as_field(thread.socket),
                                     as_field(thread.id),      as_field(thread.die),     as_field(thread.allowed)};
    }
    return pool;
}

CacheLevel make_cache_level(const config::Cache& cache) {
    const std::uint64_t set_bytes = std::uint64_t{cache.ways} * cache.line_bytes;
    return {.level = cache.level,
            .type = cache.unified ? UNIFIEDCACHE : DATACACHE,
            .associativity = cache.ways,
            .sets = as_field(set_bytes == 0 ? 0 : cache.bytes / set_bytes),
            .lineSize = cache.line_bytes,
            .size = as_field(cache.bytes),
            .threads = cache.threads,
            .inclusive = as_field(cache.inclusive)};
}

TreeNode* build_tree(std::deque<TreeNode>& nodes, const std::vector<HardwareThread>& threads) {
    const auto add_child = [&](TreeNode* parent, TreeNode* previous, int id) {
        TreeNode* node = &nodes.emplace_back(TreeNode{id, nullptr, nullptr});
        (parent->llink == nullptr ? parent->llink : previous->rlink) = node;
        return node;
    };
    TreeNode* root = &nodes.emplace_back();
    TreeNode* socket = root;
    TreeNode* core = root;
    TreeNode* cpu = root;
    for (const auto& thread : threads) {
        if (socket == root || socket->id != thread.socket) socket = add_child(root, socket, thread.socket);
        if (thread.sibling == 0) core = add_child(socket, core, thread.os_core);
        cpu = add_child(core, cpu, thread.id);
    }
    return root;
}

CpuTopology describe_layout(TopologyStorage& storage, const config::Topology& machine) {
    const auto& threads = machine.threads;
    storage.pool = make_pool(threads);
    for (const auto& cache : machine.caches) storage.caches.push_back(make_cache_level(cache));
    const int sockets = machine.count_domains('S');
    return {.numHWThreads = as_field(storage.pool.size()),
            .activeHWThreads = as_field(std::ranges::count(threads, true, &HardwareThread::allowed)),
            .numSockets = as_field(sockets),
            .numDies = as_field(machine.count_domains('D')),
            .numCoresPerSocket = as_field(std::ranges::count(threads, 0, &HardwareThread::sibling) / sockets),
            .numThreadsPerCore = as_field(std::ranges::max(threads, {}, &HardwareThread::sibling).sibling + 1),
            .numCacheLevels = as_field(storage.caches.size()),
            .threadPool = storage.pool.data(),
            .cacheLevels = storage.caches.data(),
            .topologyTree = build_tree(storage.tree, threads)};
}

}  // namespace
}  // namespace likwid_auto::api

using namespace likwid_auto::api;

int topology_init() {
    return guarded(-ENODEV, [] {
        auto& state = global<TopologyState>();
        if (state.storage) return 0;
        auto storage = std::make_unique<TopologyStorage>();
        const CpuTopology topology = describe_layout(*storage, layout());
        const CpuInfo info = describe_cpu(*storage);
        state = {info, topology, std::move(storage)};
        return 0;
    });
}

void topology_finalize() {
    guarded([] {
        global<TopologyState>() = {};
        forget_layout();
    });
}

CpuInfo_t get_cpuInfo() {
    topology_init();
    return &global<TopologyState>().info;
}

CpuTopology_t get_cpuTopology() {
    topology_init();
    return &global<TopologyState>().topology;
}

TreeNode* tree_getChildNode(TreeNode* node) { return node != nullptr ? node->llink : nullptr; }

TreeNode* tree_getNextNode(TreeNode* node) { return node != nullptr ? node->rlink : nullptr; }
