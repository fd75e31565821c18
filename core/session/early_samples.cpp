#include "core/session/early_samples.h"

#include <sys/ioctl.h>
#include <sys/mman.h>

#include <cstdlib>

#include "core/base/text_buffer.h"
#include "core/counters/descriptor.h"
#include "core/record/flag.h"

namespace likwid_auto::core {
namespace {

struct EarlyRing {
    std::uint64_t period_ns;  // Not round, so as not to keep step with the program.
    std::uint32_t stack_bytes;
    std::size_t bytes;
    perf_event_mmap_page* page = nullptr;

    [[nodiscard]] std::size_t mapping_bytes() const noexcept { return static_cast<std::size_t>(getpagesize()) + bytes; }
    [[nodiscard]] std::size_t sample_bytes() const noexcept { return bytes_of_sample(stack_bytes); }

    /// Mapped for writing, the ring keeps its first records. The event turns itself off when they would fill it.
    void open() noexcept {
        bytes = std::max(bytes, static_cast<std::size_t>(getpagesize()));
        const int fd = open_perf_event(sampling_attributes(period_ns, stack_bytes));
        if (fd < 0) return;
        if (void* mapping = mmap(nullptr, mapping_bytes(), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
            mapping != MAP_FAILED) {
            system_call(SYS_ioctl, fd, PERF_EVENT_IOC_REFRESH, bytes / sample_bytes());
            page = static_cast<perf_event_mmap_page*>(mapping);
        }
        raw_close(fd);
    }
};

// The first lasts for 1.5 s of CPU time, with enough of the stack to show who called the C library. The second lasts 65
// s.
constinit std::array<EarlyRing, 2> rings{
    {{3'917'000, 512, std::size_t{256} << 10}, {15'971'000, 0, std::size_t{64} << 10}}};
constinit pid_t ring_owner = 0;  // A forked child does not get the mappings.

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
    if ((rate != nullptr && parse_flag(rate) == false) || !expects_regions() || !has_memory_for_sampling()) return;
    const SignalsBlocked blocked;
    ring_owner = getpid();
    // Where locked memory is short, the program's own perf events may need it.
    if (resource_limit(RLIMIT_MEMLOCK).rlim_cur >= 4 * rings[0].bytes) rings[0].open();
    if (rings[0].page == nullptr) rings[1].period_ns = rings[0].period_ns;
    rings[1].open();
}

void hand_over_early_samples(Process& process) noexcept {
    for (EarlyRing& ring : rings) {
        perf_event_mmap_page* const page = std::exchange(ring.page, nullptr);
        if (page == nullptr || ring_owner != process.pid) continue;
        const std::size_t bytes = __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE);
        if (process.plan.sampling && !process.plan.start_paused && bytes <= ring.bytes) {
            const EarlySamplesEntry entry{.is_full = bytes + ring.sample_bytes() >= ring.bytes,
                                          .period_ns = ring.period_ns,
                                          .cpu_ns = process.main_usage.cpu_ns};
            process.record.append(EntryType::early_samples, entry,
                                  {reinterpret_cast<const char*>(page) + getpagesize(), bytes});
        }
        munmap(page, ring.mapping_bytes());
    }
}

}  // namespace likwid_auto::core
