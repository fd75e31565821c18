#include "core/counters/descriptor.h"

#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/select.h>

#include <algorithm>
#include <cerrno>

#include "core/base/hidden_child.h"
#include "core/base/mutex.h"
#include "core/base/system.h"

namespace likwid_auto::core {
namespace {

struct BeyondLimit {
    int fd;
    rlimit limit;
    int copy = -1;
};

/// Runs in a child that shares our descriptors but has limits of its own, so the application's never change.
int duplicate_beyond_limit(void* argument) {
    auto& request = *static_cast<BeyondLimit*>(argument);
    const rlimit raised{request.limit.rlim_max, request.limit.rlim_max};
    if (system_call(SYS_prlimit64, 0, RLIMIT_NOFILE, &raised, nullptr) == 0)
        request.copy = raw_fcntl(request.fd, F_DUPFD_CLOEXEC, static_cast<long>(request.limit.rlim_cur));
    return 0;
}

int duplicate_within(int fd, int lowest, int end) noexcept {
    const int copy = raw_fcntl(fd, F_DUPFD_CLOEXEC, lowest);
    if (copy < end) return copy;
    raw_close(copy);
    return -1;
}

/// The caller holds a Permit for ioctl.
bool is_event(int fd, std::uint64_t id) noexcept {
    std::uint64_t found = 0;
    return fd >= 0 && kernel_call(SYS_ioctl, fd, to_register(PERF_EVENT_IOC_ID), to_register(&found)) == 0 &&
           found == id;
}

std::size_t mapping_bytes(std::size_t data_pages) noexcept {
    return (1 + data_pages) * static_cast<std::size_t>(getpagesize());
}

}  // namespace

int duplicate_out_of_the_way(int fd) noexcept {
    const rlimit limit = resource_limit(RLIMIT_NOFILE);
    const int soft = static_cast<int>(std::min<rlim_t>(limit.rlim_cur, INT_MAX));
    // At most half of a large limit. Of a small one the top sixteenth, and the top quarter if there is no other room.
    const bool roomy = soft >= 4 * FD_SETSIZE;
    const int copy =
        roomy ? duplicate_within(fd, FD_SETSIZE, FD_SETSIZE + soft / 2) : duplicate_within(fd, soft - soft / 16, soft);
    if (copy >= 0) return copy;
    BeyondLimit request{fd, limit};
    if (limit.rlim_max > limit.rlim_cur) run_in_hidden_child(duplicate_beyond_limit, &request, CLONE_FILES);
    return request.copy >= 0 || roomy ? request.copy : duplicate_within(fd, soft - soft / 4, soft);
}

int EventDescriptor::open(const perf_event_attr& attributes, PerfTarget target,
                          const EventDescriptor* leader) noexcept {
    const SignalsBlocked blocked;  // A handler that never returned would leave us with the low number.
    const int low = open_perf_event(attributes, target, leader == nullptr ? -1 : leader->fd_);
    if (low < 0) return -low;
    const int error = system_call(SYS_ioctl, low, PERF_EVENT_IOC_ID, &id_) == 0 ? 0 : errno;
    fd_ = error == 0 ? duplicate_out_of_the_way(low) : -1;
    raw_close(low);
    if (error != 0) return error;
    return fd_ < 0 ? EMFILE : 0;
}

void EventDescriptor::close() noexcept {
    if (still_ours()) raw_close(fd_);
    fd_ = -1;
}

bool EventDescriptor::still_ours() const noexcept {
    const Permit permit(SYS_ioctl);
    return permit && is_event(fd_, id_);
}

bool EventDescriptor::read(PerfReading& reading) const noexcept {
    const Permit permit(SYS_ioctl);  // One for both calls: these instructions are counted for the region.
    return permit && is_event(fd_, id_) &&
           kernel_call(SYS_read, fd_, to_register(&reading), sizeof reading) == sizeof reading;
}

bool EventDescriptor::control(unsigned long request, unsigned long argument) const noexcept {
    const Permit permit(SYS_ioctl);
    return permit && is_event(fd_, id_) &&
           kernel_call(SYS_ioctl, fd_, to_register(request), to_register(argument)) == 0;
}

const perf_event_mmap_page* EventDescriptor::map(std::size_t data_pages) const noexcept {
    const Permit permit(SYS_mmap);
    if (!permit) return nullptr;
    void* page = mmap(nullptr, mapping_bytes(data_pages), PROT_READ, MAP_SHARED | MAP_POPULATE, fd_, 0);
    return page == MAP_FAILED ? nullptr : static_cast<const perf_event_mmap_page*>(page);
}

void unmap_event(const volatile perf_event_mmap_page* page, std::size_t data_pages) noexcept {
    if (page != nullptr) munmap(const_cast<perf_event_mmap_page*>(page), mapping_bytes(data_pages));
}

}  // namespace likwid_auto::core
