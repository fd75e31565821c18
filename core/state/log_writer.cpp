#include "core/state/log_writer.h"

#include "core/base/memory.h"
#include "core/state/process.h"

namespace likwid_auto::core {

void LogWriter::begin(Process& process, pid_t thread, std::uint64_t state) noexcept {
    if (!process.plan.sampling || thread <= 0) return;
    if (log_ == nullptr) {
        log_ = process.logs_made++ < ThreadLog::most_logs ? process.record.append_log() : nullptr;
        if (log_ == nullptr) {
            return process.note(Warning::no_room_for_logs,
                                "some threads are not sampled: over 1,024 ran at once, or the limit on memory or file "
                                "size is reached (see ulimit -v and -f)");
        }
        microsecond_ = process.ticks_per_microsecond;
        doorbell_ = &process.record.header().mailbox.sampler_doorbell;
    }
    const std::uint64_t now = ticks();
    write(now, state);
    log_->owned_since = now;
    log_->owner = thread;
    // After a brief thread, the next is likely to be too brief for a sample. If not, the collector will come upon it.
    if (!was_brief_) wake_sampler();
}

void LogWriter::end() noexcept {
    if (log_ == nullptr) return;
    constexpr std::uint64_t brief_us = 1000;
    write(ticks(), LoggedState::paused);
    was_brief_ = newest_ticks_ - log_->owned_since < brief_us * microsecond_;
    log_->owner = 0;
}

void LogWriter::wake_sampler() const noexcept {
    ++*doorbell_;
    system_call(SYS_futex, doorbell_, FUTEX_WAKE, 1);  // A sandbox may forbid even this call.
}

void LogWriter::look_ahead() noexcept {
    constexpr std::uint64_t first_step = 256;  // Most threads never get further.
    constexpr std::uint64_t step = ThreadLog::capacity / 2;
    next_stop_ = newest_ < first_step ? first_step : (newest_ / step + 1) * step;
    if (newest_ <= first_step)
        populate(&(*log_)[0], (newest_ < first_step ? first_step + 1 : ThreadLog::capacity) * sizeof(LogEntry), true);
    if (newest_ >= step) wake_sampler();
}

}  // namespace likwid_auto::core
