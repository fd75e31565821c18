#include "config/machine/topology.h"

#include <hwloc.h>
#include <sched.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <set>

#include "core/record/plan.h"
#include "support/text.h"

namespace likwid_auto::config {
namespace {

using Hwloc = std::unique_ptr<hwloc_topology, decltype(&hwloc_topology_destroy)>;

Hwloc start_hwloc(Discovery discovery) {
    constexpr const char* plugin_path = "HWLOC_PLUGINS_PATH";
    const bool hide_plugins = discovery == Discovery::quick && std::getenv(plugin_path) == nullptr;
    if (hide_plugins) setenv(plugin_path, "", 1);
    hwloc_topology_t handle = nullptr;
    const int failed = hwloc_topology_init(&handle);
    if (hide_plugins) unsetenv(plugin_path);
    if (failed != 0) throw InputError("hwloc could not start");
    return {handle, hwloc_topology_destroy};
}

Hwloc discover(Discovery discovery) {
    Hwloc hwloc = start_hwloc(discovery);
    // Domains are numbered across the whole node, also inside a cgroup.
    unsigned long flags = HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED;
#if HWLOC_API_VERSION >= 0x00020800
    flags |= HWLOC_TOPOLOGY_FLAG_NO_MEMATTRS | HWLOC_TOPOLOGY_FLAG_NO_CPUKINDS;  // Unused, and many files to read.
#endif
    hwloc_topology_set_flags(hwloc.get(), flags);
    if (discovery == Discovery::quick) {
        // Disable hwloc's x86 component: it moves the thread to every CPU in turn, even those outside its mask.
        hwloc_topology_set_components(hwloc.get(), HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
    }
    // hwloc would ignore a bad HWLOC_SYNTHETIC and describe this machine, so check the variable here.
    const char* synthetic = std::getenv("HWLOC_SYNTHETIC");
    if (synthetic != nullptr && *synthetic != '\0' && hwloc_topology_set_synthetic(hwloc.get(), synthetic) != 0) {
        throw InputError("HWLOC_SYNTHETIC is not a topology; write one like \"pack:2 core:4 pu:2\"");
    }
    if (hwloc_topology_load(hwloc.get()) != 0) {
        throw InputError(fmt::format("hwloc could not read the topology: {}", std::strerror(errno)));
    }
    return hwloc;
}

std::vector<hwloc_obj_t> objects_of(hwloc_topology_t hwloc, hwloc_obj_type_t type) {
    std::vector<hwloc_obj_t> objects;
    for (hwloc_obj_t object = nullptr; (object = hwloc_get_next_obj_by_type(hwloc, type, object)) != nullptr;) {
        objects.push_back(object);
    }
    return objects;
}

std::vector<HardwareThread> find_threads(hwloc_topology_t hwloc) {
    std::vector<HardwareThread> threads;
    for (hwloc_obj_t unit : objects_of(hwloc, HWLOC_OBJ_PU)) {
        const auto above = [&](hwloc_obj_type_t type, hwloc_obj_t otherwise) {
            hwloc_obj_t object = hwloc_get_ancestor_obj_by_type(hwloc, type, unit);
            return object != nullptr ? object : otherwise;
        };
        hwloc_obj_t core = above(HWLOC_OBJ_CORE, unit);
        hwloc_obj_t socket = above(HWLOC_OBJ_PACKAGE, hwloc_get_root_obj(hwloc));
        HardwareThread thread{.id = static_cast<int>(unit->os_index),
                              .core = static_cast<int>(core->logical_index),
                              .os_core = std::max(static_cast<int>(core->os_index), 0),
                              .die = static_cast<int>(above(HWLOC_OBJ_DIE, socket)->logical_index),
                              .socket = static_cast<int>(socket->logical_index)};
        if (!threads.empty() && threads.back().core == thread.core) thread.sibling = threads.back().sibling + 1;
        threads.push_back(thread);
    }
    return threads;
}

bool covers(hwloc_obj_t object, const HardwareThread& thread) {
    return hwloc_bitmap_isset(object->cpuset, static_cast<unsigned>(thread.id)) != 0;
}

void add_domains(Topology& topology, char letter, std::size_t count, const auto& belongs) {
    for (std::size_t number = 0; number < count; ++number) {
        Domain& domain = topology.domains.emplace_back(Domain{fmt::format("{}{}", letter, number), {}});
        for (const auto& thread : topology.threads) {
            if (belongs(thread, number)) domain.threads.push_back(thread);
        }
    }
}

void add_domains_by(Topology& topology, char letter, int HardwareThread::*field) {
    const auto count = static_cast<std::size_t>(std::ranges::max(topology.threads, {}, field).*field) + 1;
    add_domains(topology, letter, count, [&](const HardwareThread& thread, std::size_t number) {
        return static_cast<std::size_t>(thread.*field) == number;
    });
}

Cache describe_cache(hwloc_obj_t object) {
    const auto& cache = object->attr->cache;
    const char* inclusive = hwloc_obj_get_info_by_name(object, "Inclusive");
    return {.level = cache.depth,
            .unified = cache.type == HWLOC_OBJ_CACHE_UNIFIED,
            .inclusive = inclusive != nullptr && *inclusive == '1',
            .ways = static_cast<unsigned>(std::max(cache.associativity, 0)),
            .line_bytes = cache.linesize,
            .bytes = cache.size,
            .threads = static_cast<unsigned>(hwloc_bitmap_weight(object->cpuset))};
}

void add_caches(Topology& topology, hwloc_topology_t hwloc) {
    std::vector<hwloc_obj_t> last_level;
    for (const auto type : {HWLOC_OBJ_L1CACHE, HWLOC_OBJ_L2CACHE, HWLOC_OBJ_L3CACHE, HWLOC_OBJ_L4CACHE}) {
        if (auto level = objects_of(hwloc, type); !level.empty()) {
            topology.caches.push_back(describe_cache(level.front()));
            last_level = std::move(level);
        }
    }
    if (last_level.empty()) return add_domains_by(topology, 'C', &HardwareThread::socket);
    add_domains(topology, 'C', last_level.size(),
                [&](const HardwareThread& thread, std::size_t number) { return covers(last_level[number], thread); });
}

void add_distances(Topology& topology, hwloc_topology_t hwloc, const std::vector<hwloc_obj_t>& nodes) {
    unsigned found = 1;
    hwloc_distances_s* matrix = nullptr;
    hwloc_distances_get_by_type(hwloc, HWLOC_OBJ_NUMANODE, &found, &matrix, HWLOC_DISTANCES_KIND_MEANS_LATENCY, 0);
    if (matrix == nullptr) return;
    for (std::size_t from = 0; from < nodes.size(); ++from) {
        for (hwloc_obj_t to : nodes) {
            hwloc_uint64_t there = 0;
            hwloc_uint64_t back = 0;
            hwloc_distances_obj_pair_values(matrix, nodes[from], to, &there, &back);
            topology.memory[from].distances.push_back(static_cast<unsigned>(there));
        }
    }
    hwloc_distances_release(hwloc, matrix);
}

void add_memory(Topology& topology, hwloc_topology_t hwloc) {
    auto nodes = objects_of(hwloc, HWLOC_OBJ_NUMANODE);
    std::ranges::sort(nodes, {}, &hwloc_obj::os_index);
    // hwloc also lists a CPU under the HBM or CXL nodes near it. Like the kernel, put each CPU in one node only.
    std::set<int> placed;
    add_domains(topology, 'M', nodes.size(), [&](const HardwareThread& thread, std::size_t number) {
        return covers(nodes[number], thread) && placed.insert(thread.id).second;
    });
    auto domain = topology.domains.end() - std::ssize(nodes);
    for (hwloc_obj_t object : nodes) {
        MemoryNode& node = topology.memory.emplace_back();
        node.id = static_cast<int>(object->os_index);
        node.bytes = object->attr->numanode.local_memory;
        for (const auto& thread : (domain++)->threads) node.cpus.push_back(thread.id);
    }
    add_distances(topology, hwloc, nodes);
}

}  // namespace

void Topology::restrict_to(const std::vector<int>& allowed_cpus) {
    const std::set<int> allowed(allowed_cpus.begin(), allowed_cpus.end());
    for (auto& thread : threads) thread.allowed = thread.allowed && allowed.contains(thread.id);
    for (auto& domain : domains) {
        std::erase_if(domain.threads, [&](const HardwareThread& thread) { return !allowed.contains(thread.id); });
    }
}

int Topology::count_domains(char letter) const {
    return static_cast<int>(
        std::ranges::count_if(domains, [&](const Domain& domain) { return domain.name.front() == letter; }));
}

Topology load_topology(Discovery discovery) {
    const Hwloc hwloc = discover(discovery);
    Topology topology;
    topology.this_machine = hwloc_topology_is_thissystem(hwloc.get()) != 0;
    topology.threads = find_threads(hwloc.get());
    topology.domains.push_back({"N", topology.threads});
    add_domains_by(topology, 'S', &HardwareThread::socket);
    add_domains_by(topology, 'D', &HardwareThread::die);
    add_caches(topology, hwloc.get());
    add_memory(topology, hwloc.get());
    return topology;
}

std::vector<int> current_affinity() {
    std::array<cpu_set_t, core::max_cpus / CPU_SETSIZE> mask{};
    sched_getaffinity(0, sizeof mask, mask.data());
    std::vector<int> cpus;
    for (std::size_t cpu = 0; cpu < core::max_cpus; ++cpu) {
        if (CPU_ISSET_S(cpu, sizeof mask, mask.data())) cpus.push_back(static_cast<int>(cpu));
    }
    return cpus;
}

Topology load_own_topology(Discovery discovery) {
    Topology topology = load_topology(discovery);
    if (topology.this_machine) topology.restrict_to(current_affinity());
    return topology;
}

}  // namespace likwid_auto::config
