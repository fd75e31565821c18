// The machine's layout, and LIKWID's affinity domains on it.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace likwid_auto::config {

/// Cores, dies and sockets are numbered densely across the machine.
struct HardwareThread {
    int id = 0;       // The OS's CPU number.
    int sibling = 0;  // Its position in its core.
    int core = 0;
    int os_core = 0;  // The OS's number for the core, which may repeat on another socket.
    int die = 0;
    int socket = 0;
    bool allowed = true;
};

/// N, S0, D0, C0, M0 and so on.
struct Domain {
    std::string name;
    std::vector<HardwareThread> threads;  // The allowed ones, in compact order.
};

/// A level of data or unified caches.
struct Cache {
    unsigned level = 0;
    bool unified = false;
    bool inclusive = false;
    unsigned ways = 0;  // 0 if unknown.
    unsigned line_bytes = 0;
    std::uint64_t bytes = 0;
    unsigned threads = 0;  // The number of hardware threads that share one such cache.
};

struct MemoryNode {
    int id = 0;
    std::uint64_t bytes = 0;
    std::vector<int> cpus;            // In compact order, allowed or not.
    std::vector<unsigned> distances;  // To each node. Empty if unknown.
};

struct Topology {
    std::vector<HardwareThread> threads;  // In compact order: socket by socket, core by core, siblings adjacent.
    std::vector<Domain> domains;
    std::vector<Cache> caches;  // From L1 up.
    std::vector<MemoryNode> memory;
    bool this_machine = true;  // False under HWLOC_SYNTHETIC or HWLOC_XMLFILE.

    /// Removes the CPUs that are not in `allowed_cpus` from the domains. A domain that becomes empty stays in the list.
    void restrict_to(const std::vector<int>& allowed_cpus);
    [[nodiscard]] int count_domains(char letter) const;
};

enum class Discovery : std::uint8_t {
    /// Without hwloc's plugins, in a third of the time. It edits the environment for a moment, so the process
    /// must have one thread.
    quick,
    /// Also asks each CPU about its caches.
    full,
};

/// The whole machine, with every CPU allowed. Throws InputError if hwloc fails.
[[nodiscard]] Topology load_topology(Discovery discovery);

/// Sets the calling thread's memory policy, an MPOL_* value, over the nodes that hold these CPUs. Throws InputError.
void set_memory_policy(const Topology& topology, int mode, std::span<const int> cpus);
/// Binds the pages of a range to a node. Throws InputError.
void bind_memory(void* address, std::size_t bytes, int node);

/// The calling thread's affinity mask, in ascending order.
[[nodiscard]] std::vector<int> current_affinity();

/// The topology, restricted to the calling thread's affinity mask. A topology that describes another machine is not
/// restricted.
[[nodiscard]] Topology load_own_topology(Discovery discovery);

}  // namespace likwid_auto::config
