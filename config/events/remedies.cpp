#include "config/events/remedies.h"

#include <fmt/format.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "config/machine/machine.h"

namespace likwid_auto::config {
namespace {

int paranoid_level(const Host& host) {
    return std::atoi(first_line(host.root / "proc/sys/kernel/perf_event_paranoid").c_str());
}

std::string lower_paranoid_level(const Host& host, std::string_view what, int needed) {
    // Levels above 2 are Debian's and Ubuntu's, whose check asks for the stronger capability.
    const char* capability = paranoid_level(host) > 2 ? "CAP_SYS_ADMIN" : "CAP_PERFMON";
    return fmt::format(
        "{0} needs kernel.perf_event_paranoid at {1} or less, and it is {2}; run 'sudo sysctl "
        "kernel.perf_event_paranoid={1}', or have {3}",
        what, needed, paranoid_level(host), capability);
}

std::string blocked_by_policy(int error) {
    return fmt::format(
        "a seccomp filter or security module refuses perf_event_open ({}); allow that system call, in Docker with "
        "--cap-add PERFMON",
        std::strerror(error));
}

}  // namespace

std::string why_perf_is_denied(const Host& host) {
    const core::Encoding task_clock{.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_TASK_CLOCK};
    const int error = host.try_open({&task_clock, 1}, {});
    switch (error) {
        case 0: return "";
        case EACCES:
        case EPERM:
            // perf_event_paranoid causes only EACCES, so EPERM must come from a security policy.
            if (error == EACCES && paranoid_level(host) > 2) return lower_paranoid_level(host, "perf_event_open", 2);
            return blocked_by_policy(error);
        case ENOENT:
        case ENODEV:
        case ENOSYS:
            return fmt::format(
                "this kernel or sandbox does not provide perf_event_open ({}); run outside the sandbox, or on a "
                "kernel built with CONFIG_PERF_EVENTS",
                std::strerror(error));
        case EMFILE: return "perf_event_open found no free file descriptor; raise 'ulimit -n'";
        default: return fmt::format("perf_event_open failed: {}", std::strerror(error));
    }
}

std::string why_not_opened(const Host& host, const PmuEvent& event, int error) {
    // Report a missing core PMU first, since granting permissions would not help.
    if (event.pmu.core && event.pmu.directory.empty()) return why_pmu_is_missing("cpu");
    if (error == EACCES || error == EPERM) {
        if (!event.pmu.cpus.empty() && paranoid_level(host) > 0) {
            return lower_paranoid_level(host, "socket-wide counting", 0);
        }
        constexpr std::uint64_t any_thread = 1 << 21;
        const bool x86_code = event.encoding.type != PERF_TYPE_HARDWARE && !host.architecture.in_family("arm");
        if (event.pmu.core && x86_code && (event.encoding.config & any_thread) != 0 && paranoid_level(host) > 0) {
            return lower_paranoid_level(host, "counting both threads of a core (ANYTHREAD, any=1)", 0);
        }
        if (!event.encoding.exclude_kernel && paranoid_level(host) > 1) {
            return lower_paranoid_level(host, "counting in the kernel", 1);
        }
        return blocked_by_policy(error);
    }
    if (error == ENOENT || error == EINVAL || error == EOPNOTSUPP) {
        return fmt::format("not supported by this CPU or kernel ({}); 'likwid-auto -e' lists the events",
                           std::strerror(error));
    }
    if (error == EBUSY) return "another tool holds the PMU; stop it first";
    return fmt::format("perf_event_open failed: {}", std::strerror(error));
}

std::string why_no_user_reads(const Host& host) {
    if (host.architecture.in_family("arm")) {
        const std::string access = first_line(host.root / "proc/sys/kernel/perf_user_access");
        if (access.empty()) return "each read is a system call; reading registers needs Linux 5.17 or later";
        return access == "0" ? "each read is a system call; run 'sudo sysctl kernel.perf_user_access=1'" : "";
    }
    for (const Pmu& pmu : core_pmus(host.root)) {
        if (first_line(pmu.directory / "rdpmc") != "0") continue;
        return fmt::format("each read is a system call; run 'echo 1 | sudo tee {}/rdpmc'", pmu.directory.string());
    }
    return "";
}

std::string why_pmu_is_missing(std::string_view pmu) {
    if (pmu == "cpu") {
        return "this machine has no hardware counters (the kernel lists no core PMU), as in most virtual machines; "
               "run on bare metal, or have the hypervisor expose its PMU";
    }
    constexpr std::pair<std::string_view, std::string_view> drivers[] = {
        {"power", "'sudo modprobe rapl'"},
        {"uncore_hbm", "a Xeon Max and 'sudo modprobe intel_uncore'"},
        {"uncore_", "'sudo modprobe intel_uncore'"},
        {"amd_umc", "Linux 6.7 or later and 'sudo modprobe amd_uncore'"},
        {"amd_", "'sudo modprobe amd_uncore'"},
        {"nvidia_", "an NVIDIA Grace CPU and 'sudo modprobe arm_cspmu_module'"},
    };
    for (const auto& [prefix, need] : drivers) {
        if (pmu.starts_with(prefix)) {
            return fmt::format("the kernel lists no {} PMU; it needs bare metal, with {}", pmu, need);
        }
    }
    return fmt::format("the kernel lists no PMU named '{}'; 'likwid-auto -e' lists the events", pmu);
}

}  // namespace likwid_auto::config
