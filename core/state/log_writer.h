// The writing end of a thread's log: see core/record/thread_log.h. Without a log, every call does nothing.
#pragma once

#include "core/record/thread_log.h"

namespace likwid_auto::core {

struct Process;

class LogWriter {
public:
    /// Gives the log to the calling thread, and makes one first if the run is sampled.
    void begin(Process& process, pid_t thread, std::uint64_t state) noexcept;
    void end() noexcept;

    /// Taking a sample stops a thread for over a microsecond, so a shorter state holds none, and the next one takes its
    /// place. The ring thus lasts at least 16 ms.
    [[gnu::always_inline]] void write(std::uint64_t now, std::uint64_t state) noexcept {
        if (log_ == nullptr) return;
        const std::uint64_t number = newest_ + (now - newest_ticks_ >= microsecond_ ? 1 : 0);
        LogEntry& entry = (*log_)[number];
        entry.state.store(state, std::memory_order_relaxed);
        entry.ticks.store(now, std::memory_order_relaxed);
        log_->newest.store(number, std::memory_order_release);
        newest_ = number;
        newest_ticks_ = now;
        if (number >= next_stop_) [[unlikely]]
            look_ahead();
    }

    /// The same at this moment, for a caller that has no other use for the clock.
    void write_if_new(std::uint64_t state) noexcept {
        if (log_ != nullptr && (*log_)[newest_].state.load(std::memory_order_relaxed) != state) write(ticks(), state);
    }

    /// Says which stretch or gap has ended with the last write().
    [[gnu::always_inline]] void mark_end(std::uint32_t construct) noexcept {
        if (newest_ == marked_before_) return;  // It was too short to leave an entry.
        marked_before_ = newest_;
        std::atomic<std::uint64_t>& state = (*log_)[newest_ - 1].state;
        state.store(state.load(std::memory_order_relaxed) | LoggedState::of_ended(construct),
                    std::memory_order_relaxed);
        log_->last_ended.store(newest_ - 1, std::memory_order_release);
    }

private:
    /// Makes the next pages present, so that no region counts their faults, and wakes the collector in time.
    void look_ahead() noexcept;
    void wake_sampler() const noexcept;

    ThreadLog* log_ = nullptr;
    std::uint64_t newest_ = 0;
    std::uint64_t newest_ticks_ = 0;
    std::uint64_t microsecond_ = 0;  // In ticks.
    std::uint64_t next_stop_ = 0;
    std::uint64_t marked_before_ = 0;
    std::atomic<std::uint32_t>* doorbell_ = nullptr;
    bool was_brief_ = false;  // The life of its last owner.
};

}  // namespace likwid_auto::core
