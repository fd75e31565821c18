#include "core/counters/perf_event.h"

#include <cerrno>

#include "core/base/seccomp.h"
#include "core/base/system.h"

namespace likwid_auto::core {

perf_event_attr counting_attributes(const Encoding& encoding) noexcept {
    perf_event_attr attributes{};
    attributes.size = PERF_ATTR_SIZE_VER5;
    attributes.type = encoding.type;
    attributes.config = encoding.config;
    attributes.config1 = encoding.config1;
    attributes.config2 = encoding.config2;
    attributes.exclude_user = encoding.exclude_user;
    attributes.exclude_kernel = encoding.exclude_kernel;
    attributes.exclude_hv = encoding.exclude_kernel;
    attributes.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
#if defined(__aarch64__)
    constexpr std::uint64_t ask_for_user_access = 2;
    if (encoding.user_read) attributes.config1 |= ask_for_user_access;
#endif
    return attributes;
}

int open_perf_event(const perf_event_attr& attributes, PerfTarget target, int leader) noexcept {
    const Permit permit(SYS_perf_event_open);
    if (!permit) return -EPERM;
    const long fd = syscall(SYS_perf_event_open, &attributes, target.pid, target.cpu, leader, PERF_FLAG_FD_CLOEXEC);
    return fd < 0 ? -errno : static_cast<int>(fd);
}

bool has_memory_for_sampling() noexcept { return resource_limit(RLIMIT_AS).rlim_cur >= rlim_t{128} << 20; }

perf_event_attr sampling_attributes(std::uint64_t period_ns, std::uint32_t stack_bytes) noexcept {
    perf_event_attr attributes = counting_attributes({.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_TASK_CLOCK});
    attributes.disabled = true;
    attributes.sample_period = period_ns;
    attributes.sample_type = PERF_SAMPLE_IP;
    attributes.mmap = attributes.mmap2 = true;
    // Nobody polls the event, and each wake-up would cost the thread an interrupt.
    attributes.watermark = true;
    attributes.wakeup_watermark = UINT32_MAX;
    if (stack_bytes == 0) return attributes;
    attributes.sample_type |= PERF_SAMPLE_TIME | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
    attributes.sample_regs_user = sampled_registers;
    attributes.sample_stack_user = stack_bytes;
    return attributes;
}

}  // namespace likwid_auto::core
