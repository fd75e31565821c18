#include "config/machine/machine.h"

#include <sys/utsname.h>
#if defined(__x86_64__)
#include <cpuid.h>
#endif

#include <algorithm>
#include <array>
#include <fstream>
#include <map>
#include <set>

#include "config/machine/architecture.h"
#include "config/machine/cpu_expression.h"
#include "core/base/seccomp.h"
#include "support/text.h"

namespace likwid_auto::config {
namespace {

/// The model string from CPUID, since opening /proc/cpuinfo interrupts every CPU on older kernels. Empty on Arm.
std::string model_string() {
#if defined(__x86_64__)
    constexpr unsigned first_leaf = 0x80000002;
    std::array<unsigned, 13> words{};  // Four from each of three leaves, and a terminator.
    for (unsigned leaf = 0; leaf < 3; ++leaf) {
        unsigned* part = &words.at(4 * leaf);
        __get_cpuid(first_leaf + leaf, part, part + 1, part + 2, part + 3);
    }
    return std::string(trim(reinterpret_cast<const char*>(words.data())));
#else
    return {};
#endif
}

std::vector<int> read_kernel_list(const std::filesystem::path& file) {
    try {
        return parse_number_list(first_line(file));
    } catch (const InputError&) {
        return {};  // Some containers have no /sys.
    }
}

/// Maps each CPU to the id in its `id_file`. The file is read only once for all the CPUs that `sharers_file` lists.
std::map<int, int> read_shared_ids(const std::filesystem::path& system, const std::vector<int>& cpus,
                                   const char* id_file, const char* sharers_file) {
    std::map<int, int> ids;
    for (const int cpu : cpus) {
        if (ids.contains(cpu)) continue;
        const auto folder = system / fmt::format("cpu/cpu{}/topology", cpu);
        const auto id = parse_number<int>(first_line(folder / id_file));
        if (!id) continue;
        ids[cpu] = std::max(*id, 0);
        for (const int sharer : read_kernel_list(folder / sharers_file)) ids[sharer] = ids[cpu];
    }
    return ids;
}

}  // namespace

std::string labelled_value(const std::filesystem::path& file, std::string_view key) {
    std::ifstream lines(file);
    for (std::string line; std::getline(lines, line);) {
        const std::string_view text = line;
        const auto colon = text.find(':');
        if (colon != std::string_view::npos && trim(text.substr(0, colon)) == key) {
            return std::string(trim(text.substr(colon + 1)));
        }
    }
    return {};
}

std::string first_line(const std::filesystem::path& file) {
    std::ifstream lines(file);
    std::string line;
    std::getline(lines, line);
    return std::string(trim(line));
}

void read_layout(profile::Machine& machine, const std::filesystem::path& system, const std::vector<int>& allowed_cpus) {
    auto sockets =
        read_shared_ids(system, read_kernel_list(system / "cpu/online"), "physical_package_id", "core_siblings_list");
    auto cores = read_shared_ids(system, allowed_cpus, "core_id", "thread_siblings_list");
    std::set<int> distinct;
    for (const auto& entry : sockets) distinct.insert(entry.second);
    machine.sockets = std::max(1, static_cast<int>(distinct.size()));
    machine.numa_domains = std::max(1, static_cast<int>(read_kernel_list(system / "node/online").size()));
    for (const int cpu : allowed_cpus)
        machine.cpus.push_back({cpu, cores.emplace(cpu, cpu).first->second, sockets[cpu]});
}

std::string host_name() {
    utsname names{};
    core::system_call(SYS_uname, &names);
    return names.nodename;
}

profile::Machine describe_machine(const std::vector<int>& allowed_cpus) {
    profile::Machine machine;
    machine.host = host_name();
    machine.cpu_name = model_string();
    const Architecture architecture = detect_architecture();
    machine.architecture = architecture.name;
    if (machine.cpu_name.empty()) machine.cpu_name = architecture.label;
    read_layout(machine, "/sys/devices/system", allowed_cpus);
    return machine;
}

}  // namespace likwid_auto::config
