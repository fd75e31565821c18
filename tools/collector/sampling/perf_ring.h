// The perf event that samples one thread, and the ring into which the kernel writes its records.
#pragma once

#include <linux/perf_event.h>
#include <sys/types.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace likwid_auto::collector {

/// Among core::sampled_registers.
#if defined(__x86_64__)
inline constexpr std::size_t stack_pointer_index = 7;
#else
inline constexpr std::size_t stack_pointer_index = 31;
#endif

/// A thread at the moment of a sample. The last two may be empty.
struct ThreadSnapshot {
    std::uint64_t address = 0;
    std::string_view registers{};
    std::string_view stack{};  // From the stack pointer on.
};

/// Code that a process has mapped.
struct Mapping {
    std::uint64_t start = 0;
    std::uint64_t end = 0;
    std::uint64_t file_offset = 0;
    std::uint64_t inode = 0;
    std::string_view path;
};

/// The bytes of one record, from its header on. What lies past its end reads as 0.
struct PerfRecord {
    std::string_view bytes;

    /// The first of some records; empty if there is no whole one.
    [[nodiscard]] static PerfRecord first_of(std::string_view records);

    template <typename Value = std::uint64_t>
    [[nodiscard]] Value at(std::size_t offset) const {
        Value value{};
        if (offset < bytes.size() && bytes.size() - offset >= sizeof value)
            std::memcpy(&value, bytes.data() + offset, sizeof value);
        return value;
    }

    [[nodiscard]] perf_event_header header() const { return at<perf_event_header>(0); }
    /// On the kernel's monotonic clock.
    [[nodiscard]] std::uint64_t time_ns() const;
    /// For a sample.
    [[nodiscard]] ThreadSnapshot snapshot() const;
    /// For PERF_RECORD_MMAP2.
    [[nodiscard]] Mapping mapping() const;
};

class PerfRing {
public:
    static constexpr std::size_t smallest_bytes = std::size_t{32} << 10;

    /// Starts sampling the thread's CPU time. It takes a smaller ring if locked memory is short. Throws
    /// std::system_error, with ENOMEM if there is not even room for the smallest.
    PerfRing(pid_t thread, std::uint64_t period_ns, std::size_t bytes);
    ~PerfRing();
    PerfRing(const PerfRing&) = delete;
    PerfRing& operator=(const PerfRing&) = delete;

    void turn(bool on) const;
    void set_period(std::uint64_t period_ns);
    [[nodiscard]] std::uint64_t period_ns() const { return period_ns_; }
    [[nodiscard]] std::size_t bytes() const { return data_.size(); }
    [[nodiscard]] std::size_t capacity_in_samples() const;

    /// The new records up to that time. They are valid until release().
    [[nodiscard]] std::vector<PerfRecord> read_until(std::uint64_t time_ns);
    void release();
    /// How full the last read_until() found the ring, from 0 to 1. At 1, samples may have been lost.
    [[nodiscard]] double fill() const { return fill_; }

private:
    int fd_ = -1;
    perf_event_mmap_page* page_ = nullptr;
    std::string_view data_;
    std::uint64_t period_ns_;
    std::uint64_t tail_ = 0;
    double fill_ = 0;
    std::string wrapped_;  // The record that runs over the ring's end.
};

}  // namespace likwid_auto::collector
