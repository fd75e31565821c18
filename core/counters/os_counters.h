// A thread's CPU time, page faults and context switches, normally without a system call.
//
// One counting page-faults event gives the faults and, as its running time, the CPU time; getrusage gives the
// switches. A thread that asks often also gets a tripwire: a second event that writes 8 bytes to a ring for each
// fault, and whose user page changes at each switch. While it shows no switch, the last reading can be carried
// forward exactly. The ring makes each fault a fifth dearer, so the kernel turns it off after a few hundred.
#pragma once

#include <cstdint>

#include "core/base/clock.h"
#include "core/counters/descriptor.h"

namespace likwid_auto::core {

struct OsSample {
    std::uint64_t cpu_ns = 0;
    std::uint64_t page_faults = 0;
    std::uint64_t context_switches = 0;
    std::uint32_t epoch = 0;  // Rises when the counter is reopened. 0: there is no counter.
    std::int32_t cpu = -1;
};

class OsCounters {
public:
    /// Starts counting the calling thread. Returns 0 or an errno value.
    int open(const ClockAnchor& anchor, bool allow_tripwire) noexcept;
    /// `mapped` is false in a forked child, which has the descriptors but not the mappings.
    void close(bool mapped = true) noexcept;

    /// After the program has turned all perf events of this thread on or off.
    void restore() noexcept;

    /// Whether the last reading can still be carried forward. `mark` then changes only with a page fault.
    [[nodiscard]] bool is_quiet(std::uint64_t& mark) const noexcept {
        if (!armed_) return false;
        mark = page_->data_head;
        return page_->lock == base_lock_ && mark < tripped_head_;
    }

    /// The sample for the moment `then`, at which is_quiet() gave `mark`.
    [[nodiscard]] OsSample carried_forward(std::uint64_t then, std::uint64_t mark) const noexcept {
        return {base_.cpu_ns + to_ns(elapsed(base_ticks_, then)),
                base_.page_faults + elapsed(base_head_, mark) / bytes_per_fault, base_.context_switches, base_.epoch,
                base_.cpu};
    }

    /// Takes the sample for the time `now` if that needs no system call.
    [[nodiscard]] bool sample_quickly(std::uint64_t now, OsSample& sample) const noexcept {
        std::uint64_t mark = 0;
        if (!is_quiet(mark)) return false;
        sample = carried_forward(now, mark);
        return true;
    }

    /// These two are for a thread that is quiet.
    [[nodiscard]] std::int32_t cpu() const noexcept { return base_.cpu; }
    [[nodiscard]] std::uint64_t to_ns(std::uint64_t length) const noexcept {
        // Signed numbers convert in one instruction.
        const double ns = static_cast<double>(static_cast<std::int64_t>(length)) * ns_per_tick_;
        return static_cast<std::uint64_t>(static_cast<std::int64_t>(ns));
    }

    [[nodiscard]] bool has_tripwire() const noexcept { return armed_; }
    [[nodiscard]] OsSample sample_from_kernel() noexcept;
    /// For another thread than the counted one, whose id is `thread`.
    [[nodiscard]] OsSample sample_from_outside(pid_t thread) const noexcept;

    /// Whether this kernel moves the tripwire as described above, which its documentation does not promise.
    [[nodiscard]] static bool tripwire_works() noexcept;

private:
    static constexpr std::uint64_t bytes_per_fault = sizeof(perf_event_header);

    [[nodiscard]] bool worth_arming() noexcept;
    void arm() noexcept;

    bool armed_ = false;
    std::uint32_t base_lock_ = 0;
    const volatile perf_event_mmap_page* page_ = nullptr;
    std::uint64_t tripped_head_ = 0;
    std::uint64_t base_head_ = 0;
    std::uint64_t base_ticks_ = 0;
    double ns_per_tick_ = 1;
    OsSample base_;

    ClockAnchor anchor_;
    EventDescriptor counter_;
    EventDescriptor tripwire_;
    bool allow_tripwire_ = false;
    std::uint32_t epoch_ = 0;
    std::uint32_t window_samples_ = 0;
    std::uint64_t window_start_ns_ = 0;
    std::uint64_t window_start_faults_ = 0;
};

}  // namespace likwid_auto::core
