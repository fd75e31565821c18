#include "config/events/host.h"

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

#include <cerrno>
#include <vector>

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

std::filesystem::path own_binary() {
    Dl_info symbol{};
    link_map* module = nullptr;
    dladdr1(reinterpret_cast<void*>(&own_binary), &symbol, reinterpret_cast<void**>(&module), RTLD_DL_LINKMAP);
    const bool is_library = module != nullptr && module->l_name[0] != '\0';
    std::error_code ignored;
    return std::filesystem::canonical(is_library ? module->l_name : "/proc/self/exe", ignored);
}

}  // namespace

Host this_host() { return {detect_architecture(), "/", try_open}; }

Host host_for(const std::string& architecture) {
    Host host = this_host();
    if (architecture.empty()) return host;
    Architecture wanted = find_architecture(architecture);
    if (wanted.name == host.architecture.name) return host;
    return {std::move(wanted), {}, [](std::span<const core::Encoding>, core::PerfTarget) { return ENOENT; }};
}

std::filesystem::path data_directory() {
    // The prefix is usually the parent of the binary's folder, but a library may sit in a subfolder of lib/.
    static const std::filesystem::path found = [] {
        const auto prefix = own_binary().parent_path().parent_path();
        std::error_code ignored;
        for (const auto& candidate : {prefix, prefix.parent_path()}) {
            if (exists(candidate / "share/likwid-auto/groups", ignored)) return candidate / "share/likwid-auto";
        }
        return prefix / "share/likwid-auto";
    }();
    return found;
}

}  // namespace likwid_auto::config
