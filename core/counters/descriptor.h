// Descriptors that stay out of the application's way.
#pragma once

#include <cstdint>

#include "core/counters/perf_event.h"

namespace likwid_auto::core {

/// A close-on-exec copy of `fd` with a high number, or -1. The application keeps the numbers that it would have had,
/// those that `select` can use, and most of its limit.
[[nodiscard]] int duplicate_out_of_the_way(int fd) noexcept;

/// A perf event's descriptor. The application may close it and give its number to a file of its own, so every use
/// first checks that it is still ours. It lives in pooled objects, whose owners call close().
class EventDescriptor {
public:
    /// 0, or an errno value.
    int open(const perf_event_attr& attributes, PerfTarget target = {},
             const EventDescriptor* leader = nullptr) noexcept;
    void close() noexcept;

    [[nodiscard]] bool was_opened() const noexcept { return fd_ >= 0; }
    [[nodiscard]] bool read(PerfReading& reading) const noexcept;
    bool control(unsigned long request, unsigned long argument = 0) const noexcept;
    /// Maps the event's user page and `data_pages` more, read-only; null on failure.
    [[nodiscard]] const perf_event_mmap_page* map(std::size_t data_pages) const noexcept;

private:
    [[nodiscard]] bool still_ours() const noexcept;

    int fd_ = -1;
    std::uint64_t id_ = 0;
};

void unmap_event(const volatile perf_event_mmap_page* page, std::size_t data_pages) noexcept;

}  // namespace likwid_auto::core
