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
        change(now, place.doing(activity));
    }

    [[gnu::always_inline]] void change(std::uint64_t now, ClockState next) noexcept {
        if (next.bits == state_.bits) return;
        const std::uint64_t since = clock_->since.get();
        clock_->since.set(now);
        clock_->sums[state_.index()].add(state_.weighted(elapsed(since, now)));
        clock_->state.set((state_ = next).bits);
    }

    /// In a thinned lap: shows readers the activity, in case it lasts. book_mixed() must follow before any change().
    [[gnu::always_inline]] void show(Activity activity) noexcept { clock_->state.set(place.doing(activity).bits); }

    /// The time since the last change has had these waits, and was otherwise work.
    void book_mixed(std::uint64_t now, const PerActivity<std::uint64_t>& waits, Activity next) noexcept {
        const std::uint64_t since = clock_->since.get();
        clock_->since.set(now);
        for (const ActivityInfo& activity : activities) {
            const std::uint64_t length = activity.id != Activity::work
                                             ? waits[activity.id]
                                             : elapsed(since + waits.sum(wait_activities[0].id), now);
            clock_->sums[place.doing(activity.id).index()].add(place.weighted(length));
        }
        clock_->state.set((state_ = place.doing(next)).bits);
    }

    [[nodiscard]] bool is_at_work() const noexcept { return state_.bits == place.bits; }

    /// After show(), outside teams: so much of the work that is under way was `activity` instead. `length` may wrap
    /// round.
    void take_from_work(Activity activity, std::uint64_t length) noexcept {
        clock_->since.add(length);
        clock_->sums[place.doing(activity).index()].add(length);
        clock_->state.set(state_.bits);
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
