#include "api/layout.h"

#include <algorithm>
#include <optional>

#include "api/entry.h"

namespace likwid_auto::api {
namespace {

struct InitialMask {
    std::vector<int> cpus = config::current_affinity();
};

// Saves the mask at load time. If it were read after the program has pinned itself, CPU expressions would see one CPU.
[[gnu::constructor]] void remember_mask() { std::ignore = global<InitialMask>(); }

}  // namespace

const config::Topology& layout() {
    auto& topology = global<std::optional<config::Topology>>();
    if (!topology) {
        topology = config::load_topology(config::Discovery::full);
        if (topology->this_machine) topology->restrict_to(global<InitialMask>().cpus);
    }
    return *topology;
}

void forget_layout() { global<std::optional<config::Topology>>().reset(); }

std::vector<int> ids_of(const std::vector<config::HardwareThread>& threads) {
    std::vector<int> ids(threads.size());
    std::ranges::transform(threads, ids.begin(), &config::HardwareThread::id);
    return ids;
}

}  // namespace likwid_auto::api
