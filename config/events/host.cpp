#include "config/events/host.h"

#include <sys/resource.h>
#include <unistd.h>

#include <cerrno>
#include <vector>

#include "core/base/system.h"

namespace likwid_auto::config {
namespace {

bool is_counting(int descriptor) {
    core::PerfReading before;
    core::PerfReading after;
    return read(descriptor, &before, sizeof before) > 0 && read(descriptor, &after, sizeof after) > 0 &&
           after.running_ns > before.running_ns;
}

/// The kernel accepts any group that would fit an empty PMU. A group that needs the NMI watchdog's register therefore
/// opens but never counts, so also check that it runs. Skip that check if the leader does not run even alone, as
/// happens on the other kind of core of a hybrid CPU.
int try_open(std::span<const core::Encoding> batch, core::PerfTarget target) {
    std::vector<int> descriptors;
    bool leader_ran = false;
    int error = 0;
    for (const core::Encoding& encoding : batch) {
        const int leader = descriptors.empty() ? -1 : descriptors.front();
        const int descriptor = core::open_perf_event(core::counting_attributes(encoding), target, leader);
        if (descriptor < 0) {
            error = -descriptor;
            break;
        }
        descriptors.push_back(descriptor);
        if (leader < 0 && batch.size() > 1) leader_ran = is_counting(descriptor);
    }
    if (error == 0 && leader_ran && !is_counting(descriptors.back())) error = ENOSPC;
    for (const int descriptor : descriptors) close(descriptor);
    return error;
}

}  // namespace

Host this_host() {
    return {detect_architecture(), "/", try_open, static_cast<std::size_t>(getpagesize()),
            core::resource_limit(RLIMIT_MEMLOCK).rlim_cur == RLIM_INFINITY};
}

Host host_for(const std::string& architecture) {
    Host host = this_host();
    if (architecture.empty()) return host;
    Architecture wanted = find_architecture(architecture);
    if (wanted.name == host.architecture.name) return host;
    return {std::move(wanted), {}, [](std::span<const core::Encoding>, core::PerfTarget) { return ENOENT; }};
}

}  // namespace likwid_auto::config
