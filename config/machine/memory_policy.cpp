// The NUMA memory policies of config/machine/topology.h.
#include <linux/mempolicy.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "config/machine/topology.h"
#include "support/text.h"

namespace likwid_auto::config {
namespace {

struct NodeMask {
    static constexpr unsigned long bits = 1024;
    std::array<std::uint64_t, bits / 64> words{};

    void add(int node) {
        const auto bit = static_cast<std::size_t>(node);
        if (bit < bits) words[bit / 64] |= std::uint64_t{1} << bit % 64;
    }
};

}  // namespace

void set_memory_policy(const Topology& topology, int mode, std::span<const int> cpus) {
    NodeMask mask;
    for (const MemoryNode& node : topology.memory) {
        if (std::ranges::find_first_of(node.cpus, cpus) != node.cpus.end()) mask.add(node.id);
    }
    if (syscall(SYS_set_mempolicy, mode, mask.words.data(), NodeMask::bits + 1) != 0)
        throw InputError(fmt::format("cannot set the memory policy: {}", std::strerror(errno)));
}

void bind_memory(void* address, std::size_t bytes, int node) {
    NodeMask mask;
    mask.add(node);
    const auto start = reinterpret_cast<std::uintptr_t>(address);
    const auto before = start % static_cast<std::uintptr_t>(getpagesize());  // mbind needs a page-aligned start.
    if (syscall(SYS_mbind, start - before, bytes + before, MPOL_BIND, mask.words.data(), NodeMask::bits + 1,
                MPOL_MF_MOVE) != 0)
        throw InputError(fmt::format("cannot bind memory to node {}: {}", node, std::strerror(errno)));
}

}  // namespace likwid_auto::config
