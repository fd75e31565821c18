#include "core/counters/os_counters.h"

#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "core/base/system.h"

namespace likwid_auto::core {
namespace {

constexpr std::size_t ring_pages = 1;
constexpr std::uint64_t faults_until_tripped = 256;
constexpr std::uint32_t samples_per_window = 16;
constexpr std::uint64_t frequent_window_ns = 16'000'000;
constexpr std::uint64_t break_even_faults_per_sample = 2;  // Beyond this, the ring costs more than read() does.

perf_event_attr page_fault_attributes() noexcept {
    return counting_attributes({.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_PAGE_FAULTS});
}

/// The two counts of context switches in a thread's status file, added up.
bool read_context_switches(pid_t thread, std::uint64_t& switches) noexcept {
    // The lines come last, after CPU masks of any length, so only the file's tail is kept.
    constexpr std::size_t kept = 128;
    std::array<char, 1024> text{};
    std::snprintf(text.data(), text.size(), "/proc/self/task/%d/status", thread);
    const int fd = raw_open(text.data(), O_RDONLY);
    if (fd < 0) return false;
    text.fill(' ');
    int found = 0;
    for (long got = 0; found < 2 && (got = raw_read(fd, text.data() + kept, text.size() - kept - 1)) > 0;) {
        text[kept + static_cast<std::size_t>(got)] = '\0';
        found = 0;
        switches = 0;
        constexpr std::string_view label = "voluntary_ctxt_switches:";
        for (char* at = text.data(); (at = std::strstr(at, label.data())) != nullptr;) {
            switches += std::strtoull(at + label.size(), &at, 10);
            if (*at == '\n') ++found;
        }
        std::memmove(text.data(), text.data() + got, kept);
    }
    raw_close(fd);
    return found == 2;
}

}  // namespace

int OsCounters::open(const ClockAnchor& anchor, bool allow_tripwire) noexcept {
    anchor_ = anchor;
    allow_tripwire_ = allow_tripwire;
    window_samples_ = 0;
    ++epoch_;
    return counter_.open(page_fault_attributes());
}

void OsCounters::close(bool mapped) noexcept {
    if (mapped) unmap_event(page_, ring_pages);
    page_ = nullptr;
    armed_ = false;
    tripwire_.close();
    counter_.close();
}

void OsCounters::restore() noexcept {
    unmap_event(page_, ring_pages);
    page_ = nullptr;
    armed_ = false;
    tripwire_.close();
    counter_.control(PERF_EVENT_IOC_ENABLE);
}

bool OsCounters::worth_arming() noexcept {
    if (!allow_tripwire_) return false;
    if (window_samples_++ == 0) {
        window_start_ns_ = clock_ns();
        window_start_faults_ = base_.page_faults;
    }
    if (window_samples_ <= samples_per_window) return false;
    window_samples_ = 0;
    return clock_ns() - window_start_ns_ < frequent_window_ns &&
           base_.page_faults - window_start_faults_ <= break_even_faults_per_sample * samples_per_window;
}

void OsCounters::arm() noexcept {
    if (page_ == nullptr) {
        perf_event_attr attributes = page_fault_attributes();
        attributes.disabled = true;
        attributes.sample_period = 1;
        if (tripwire_.open(attributes) == 0) page_ = tripwire_.map(ring_pages);
    }
    if (page_ != nullptr) {
        tripped_head_ = page_->data_head + faults_until_tripped * bytes_per_fault;
        armed_ = tripwire_.control(PERF_EVENT_IOC_REFRESH, faults_until_tripped);
    }
    if (!armed_) {  // Out of descriptors or of locked memory.
        allow_tripwire_ = false;
        tripwire_.close();
    }
}

OsSample OsCounters::sample_from_kernel() noexcept {
    if (!counter_.was_opened()) return {.cpu = current_cpu()};
    if (armed_ && page_->data_head >= tripped_head_) armed_ = false;
    if (!armed_ && worth_arming()) arm();

    // A context switch from here on changes the page's `lock`, so the next sample will ask the kernel again. We do not
    // retry here instead, because under strace every read causes a switch.
    if (armed_) base_lock_ = page_->lock;
    PerfReading reading;
    if (!counter_.read(reading)) {  // The application has closed it, or has entered a sandbox.
        close();
        if (open(anchor_, allow_tripwire_) != 0 || !counter_.read(reading)) return {.cpu = current_cpu()};
    }
    // This thread is running, so a time that stands still means that the event was turned off behind our back.
    if (base_.epoch == epoch_ && reading.running_ns == base_.cpu_ns) {
        armed_ = false;
        return {.cpu = current_cpu()};
    }
    base_ticks_ = ticks();
    if (armed_) {
        base_head_ = page_->data_head;
        ns_per_tick_ = anchor_.ns_per_tick();
    }
    rusage usage{};
    if (system_call(SYS_getrusage, RUSAGE_THREAD, &usage) != 0) {
        close();
        return {};
    }
    base_ = {reading.running_ns, reading.count, static_cast<std::uint64_t>(usage.ru_nvcsw + usage.ru_nivcsw), epoch_,
             current_cpu()};
    return base_;
}

OsSample OsCounters::sample_from_outside(pid_t thread) const noexcept {
    PerfReading reading;
    std::uint64_t switches = 0;
    if (!counter_.read(reading) || !read_context_switches(thread, switches)) return {};
    return {reading.running_ns, reading.count, switches, epoch_, base_.cpu};
}

bool OsCounters::tripwire_works() noexcept {
    // A try can fail by chance: a short sleep may be over before the thread is switched out, or another fault may
    // come between. That would cost a whole run its cheap readings.
    constexpr std::array sleeps_ns{1'000L, 50'000L, 200'000L, 1'000'000L};
    const auto page_bytes = static_cast<std::size_t>(getpagesize());
    const std::size_t bytes = page_bytes * sleeps_ns.size();
    void* fresh = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (fresh == MAP_FAILED) return false;
    OsCounters counters;
    counters.arm();
    bool works = false;
    for (std::size_t i = 0; counters.armed_ && !works && i < sleeps_ns.size(); ++i) {
        const std::uint64_t head = counters.page_->data_head;
        const std::uint32_t lock = counters.page_->lock;
        static_cast<volatile char*>(fresh)[i * page_bytes] = 1;
        const bool saw_fault = counters.page_->data_head == head + bytes_per_fault;
        const timespec moment{0, sleeps_ns[i]};
        nanosleep(&moment, nullptr);
        works = saw_fault && counters.page_->lock != lock;
    }
    counters.close();
    munmap(fresh, bytes);
    return works;
}

}  // namespace likwid_auto::core
