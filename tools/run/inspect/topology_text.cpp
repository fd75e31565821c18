#include "tools/run/inspect/topology_text.h"

#include <fmt/format.h>

#include <algorithm>

#include "config/machine/cpu_expression.h"
#include "config/machine/machine.h"

namespace likwid_auto::run {
namespace {

std::string byte_size(std::uint64_t bytes) {
    auto size = static_cast<double>(bytes) / 1024;
    for (const char* unit : {"KiB", "MiB"}) {
        if (size < 1024) return fmt::format("{:.4g} {}", size, unit);
        size /= 1024;
    }
    return fmt::format("{:.1f} GiB", size);
}

std::string summary_lines(const config::Topology& topology) {
    std::string text = "CPU name:          another machine's, from HWLOC_SYNTHETIC or HWLOC_XMLFILE\n";
    if (topology.this_machine) {
        const profile::Machine machine = config::describe_machine({});
        text = fmt::format("CPU name:          {}\nArchitecture:      {}\n", machine.cpu_name, machine.architecture);
    }
    const auto& threads = topology.threads;
    return text + fmt::format(
                      "Sockets:           {}\n"
                      "Cores:             {}\n"
                      "Threads per core:  {}\n"
                      "Hardware threads:  {}, of which this process may use {}\n",
                      topology.count_domains('S'), std::ranges::count(threads, 0, &config::HardwareThread::sibling),
                      std::ranges::max(threads, {}, &config::HardwareThread::sibling).sibling + 1, threads.size(),
                      topology.domains.front().threads.size());
}

std::string memory_lines(const config::Topology& topology) {
    std::string text;
    for (const auto& cache : topology.caches) {
        text += fmt::format("{:<19}{} for each {}\n", fmt::format("L{} cache:", cache.level), byte_size(cache.bytes),
                            cache.threads == 1 ? "CPU" : fmt::format("{} CPUs", cache.threads));
    }
    for (std::size_t number = 0; number < topology.memory.size(); ++number) {
        const auto& node = topology.memory[number];
        text += fmt::format("{:<19}{}", fmt::format("Memory M{}:", number), byte_size(node.bytes));
        if (!node.distances.empty()) text += fmt::format(", distances {}", fmt::join(node.distances, " "));
        text += '\n';
    }
    return text;
}

std::string domain_lines(const config::Topology& topology) {
    std::string text = "\nDomains (N node, S socket, D die, C last-level cache, M memory) and their allowed CPUs:\n";
    for (const auto& domain : topology.domains) {
        std::vector<int> cpus(domain.threads.size());
        std::ranges::transform(domain.threads, cpus.begin(), &config::HardwareThread::id);
        text += fmt::format("  {:<5}{}\n", domain.name, cpus.empty() ? "none" : config::format_number_list(cpus));
    }
    return text;
}

}  // namespace

std::string describe_topology(const config::Topology& topology) {
    return summary_lines(topology) + memory_lines(topology) + domain_lines(topology);
}

}  // namespace likwid_auto::run
