// The writing end of a thread's activity clock: see core/record/activity_clock.h.
#pragma once

#include "core/record/record_writer.h"

namespace likwid_auto::core {

class ClockWriter {
public:
    /// What the thread's work counts as. A change takes effect with the next change().
    ClockState place;

    /// Gives the clock to the calling thread. Without room in the record, nobody gets to read it.
    void begin(RecordWriter& record, bool is_main) noexcept {
        ActivityClock* shared =
            clock_ == &unshared_ ? record.place(EntryType::activity_clock, ActivityClock{}).entry : nullptr;
        if (shared != nullptr) clock_ = shared;
        clock_->is_main.set(is_main ? 1 : 0);
    }

    [[gnu::always_inline]] void change(std::uint64_t now, Activity activity) noexcept {
        const ClockState next = place.doing(activity);
        if (next.bits == state_.bits) return;
        const std::uint64_t since = clock_->since.get();
        clock_->since.set(now);
        clock_->sums[state_.index()].add(state_.weighted(elapsed(since, now)));
        clock_->state.set((state_ = next).bits);
    }

    /// The thread has the lock that it asked for, so the time since then was a wait.
    void confirm_lock_request() noexcept {
        if (state_.bits == place.doing(ClockState::lock_request).bits) state_ = place.doing(Activity::lock);
    }

    void count_pass() noexcept { clock_->passes.add(1); }

private:
    ClockState state_;
    ActivityClock* clock_ = &unshared_;
    ActivityClock unshared_;
};

}  // namespace likwid_auto::core
