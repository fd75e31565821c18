// NUMA nodes and memory policies.
#include <fmt/format.h>
#include <linux/mempolicy.h>

#include <deque>

#include "api/entry.h"
#include "api/layout.h"
#include "config/machine/machine.h"
#include "likwid-auto/likwid.h"

namespace likwid_auto::api {
namespace {

struct NumaState {
    NumaTopology topology{};
    std::vector<NumaNode> nodes;
    std::deque<std::vector<std::uint32_t>> lists;  // Owns the arrays that `nodes` points to.
};

std::uint64_t free_kilobytes(int node) {
    const std::string value = config::labelled_value(fmt::format("/sys/devices/system/node/node{}/meminfo", node),
                                                     fmt::format("Node {} MemFree", node));
    return std::strtoull((value.empty() ? config::labelled_value("/proc/meminfo", "MemFree") : value).c_str(), nullptr,
                         10);
}

void add_node(NumaState& state, const config::Topology& machine, const config::MemoryNode& node) {
    constexpr std::uint32_t local_distance = 10;  // By ACPI's definition. hwloc has no matrix for a single node.
    auto& cpus = state.lists.emplace_back(node.cpus.begin(), node.cpus.end());
    auto& distances = state.lists.emplace_back(node.distances.begin(), node.distances.end());
    if (machine.memory.size() == 1) distances = {local_distance};
    state.nodes.push_back({.id = static_cast<std::uint32_t>(node.id),
                           .totalMemory = node.bytes / 1024,
                           .freeMemory = machine.this_machine ? free_kilobytes(node.id) : 0,
                           .numberOfProcessors = static_cast<std::uint32_t>(cpus.size()),
                           .processors = cpus.data(),
                           .numberOfDistances = static_cast<std::uint32_t>(distances.size()),
                           .distances = distances.data()});
}

void set_policy(int mode, const int* cpus, int count) {
    if (cpus == nullptr || count <= 0) return;
    guarded([&] { config::set_memory_policy(layout(), mode, {cpus, static_cast<std::size_t>(count)}); });
}

}  // namespace
}  // namespace likwid_auto::api

using namespace likwid_auto::api;

int numa_init() {
    return guarded(-ENODEV, [] {
        auto& state = global<NumaState>();
        if (!state.nodes.empty()) return 0;
        for (const auto& node : layout().memory) add_node(state, layout(), node);
        state.topology = {static_cast<std::uint32_t>(state.nodes.size()), state.nodes.data()};
        return 0;
    });
}

void numa_finalize() {
    guarded([] { global<NumaState>() = {}; });
}

NumaTopology_t get_numaTopology() {
    numa_init();
    return &global<NumaState>().topology;
}

int likwid_getNumberOfNodes() { return static_cast<int>(get_numaTopology()->numberOfNodes); }

void numa_setInterleaved(const int* cpus, int count) { set_policy(MPOL_INTERLEAVE, cpus, count); }

void numa_setMembind(const int* cpus, int count) { set_policy(MPOL_BIND, cpus, count); }

void numa_membind(void* address, size_t bytes, int node) {
    if (address != nullptr) guarded([&] { likwid_auto::config::bind_memory(address, bytes, node); });
}
