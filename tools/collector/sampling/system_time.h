// Finds a thread's time in the kernel. An ordinary user gets no sample whose moment falls there. But we know when the
// thread was on a CPU, and so when each sample was due.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/base/clock.h"

namespace likwid_auto::collector {

/// Each call gives the times, up to its own, at which a sample was due and did not come.
class SystemTime {
public:
    using Times = std::vector<std::uint64_t>;

    /// For a new event, and after records were lost. The next record tells whether the thread has been running.
    void restart(std::uint64_t now_ns, std::uint64_t period_ns) {
        *this = {};
        since_ns_ = now_ns;
        period_ns_ = static_cast<std::int64_t>(period_ns);
    }

    /// The kernel starts its timer anew.
    void change_period(std::uint64_t now_ns, std::uint64_t period_ns) {
        const bool running = running_;
        restart(now_ns, period_ns);
        running_ = running;
    }

    /// The event was turned off or on. The next record tells whether the thread has been running since.
    void skip_to(std::uint64_t now_ns) {
        since_ns_ = now_ns;
        running_ = false;
    }

    void switched_in(std::uint64_t now_ns) {
        since_ns_ = now_ns;
        running_ = true;
    }

    [[nodiscard]] Times switched_out(std::uint64_t now_ns) {
        running_ = false;
        return run_until(now_ns);
    }

    [[nodiscard]] Times sampled(std::uint64_t now_ns) {
        Times missed = run_until(now_ns);
        running_ = true;
        elapsed_ns_ = 0;
        due_ns_.reset();
        return missed;
    }

    /// There was no other record until then.
    [[nodiscard]] Times quiet_until(std::uint64_t now_ns) { return running_ ? run_until(now_ns) : Times(); }

private:
    Times run_until(std::uint64_t now_ns) {
        Times missed;
        elapsed_ns_ += static_cast<std::int64_t>(core::elapsed(since_ns_, now_ns));
        since_ns_ = now_ns;
        for (; elapsed_ns_ >= period_ns_; elapsed_ns_ -= period_ns_) {
            if (!due_ns_) due_ns_ = now_ns - static_cast<std::uint64_t>(elapsed_ns_ - period_ns_);
            if (elapsed_ns_ < period_ns_ + period_ns_ / 2) break;  // It may only be late.
            missed.push_back(*due_ns_);
            due_ns_.reset();
        }
        return missed;
    }

    std::int64_t period_ns_ = INT32_MAX;
    std::uint64_t since_ns_ = 0;
    std::int64_t elapsed_ns_ = 0;          // On a CPU, from the last sample or missed one until since_ns_.
    std::optional<std::uint64_t> due_ns_;  // When the next one became due.
    bool running_ = false;
};

}  // namespace likwid_auto::collector
