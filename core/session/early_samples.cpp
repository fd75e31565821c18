#include "core/session/early_samples.h"

#include <sys/ioctl.h>
#include <sys/mman.h>

#include <cstdlib>

#include "core/base/text_buffer.h"
#include "core/counters/descriptor.h"

namespace likwid_auto::core {
namespace {

constinit perf_event_mmap_page* ring = nullptr;
constinit pid_t ring_owner = 0;  // A forked child does not get the mapping.

std::size_t mapping_bytes() noexcept { return static_cast<std::size_t>(getpagesize()) + EarlySamplesEntry::ring_bytes; }

bool begins_a_region(std::string_view import, const void*) noexcept {
    return import == "pthread_create" || import == "thrd_create" || import == "likwid_markerStartRegion" ||
           import.starts_with("_ZNSt6thread15_M_start_thread");
}

bool expects_regions() noexcept {
    using namespace std::string_view_literals;
    static constexpr std::array runtimes{"libgomp"sv, "libomp"sv, "libiomp5"sv, "libtbb"sv, "libmpi"sv};
    return any_loaded_image([is_executable = true](const ElfImage& image) mutable {
        if (std::exchange(is_executable, false)) return image.any_import(begins_a_region);
        const std::string_view name = base_name(image.name());
        return std::ranges::any_of(runtimes, [&](std::string_view runtime) { return name.starts_with(runtime); });
    });
}

}  // namespace

void begin_early_samples() noexcept {
    const char* rate = std::getenv("LIKWID_AUTO_SAMPLING");
    if ((rate != nullptr && std::string_view(rate) == "0") || !expects_regions()) return;
    perf_event_attr attributes = counting_attributes({.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_TASK_CLOCK});
    attributes.disabled = true;
    attributes.sample_period = EarlySamplesEntry::period_ns;
    attributes.sample_type = PERF_SAMPLE_IP;
    attributes.mmap = attributes.mmap2 = true;
    const SignalsBlocked blocked;
    const int fd = open_perf_event(attributes);
    if (fd < 0) return;
    // Mapped for writing, the ring keeps its first records. The event turns itself off when they would fill it.
    void* mapping = mmap(nullptr, mapping_bytes(), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    constexpr std::size_t sample_bytes = sizeof(perf_event_header) + sizeof(std::uint64_t);
    if (mapping != MAP_FAILED) {
        system_call(SYS_ioctl, fd, PERF_EVENT_IOC_REFRESH, EarlySamplesEntry::ring_bytes / sample_bytes);
        ring = static_cast<perf_event_mmap_page*>(mapping);
        ring_owner = getpid();
    }
    raw_close(fd);
}

void hand_over_early_samples(Process& process) noexcept {
    perf_event_mmap_page* const page = std::exchange(ring, nullptr);
    if (page == nullptr || ring_owner != process.pid) return;
    const std::size_t bytes = __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE);
    if (process.plan.sampling && !process.plan.start_paused && bytes <= EarlySamplesEntry::ring_bytes) {
        process.record.append(EntryType::early_samples, EarlySamplesEntry{.cpu_ns = process.main_usage.cpu_ns},
                              {reinterpret_cast<const char*>(page) + getpagesize(), bytes});
    }
    munmap(page, mapping_bytes());
}

}  // namespace likwid_auto::core
