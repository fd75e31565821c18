#include "tools/collector/recording/history_log.h"

#include "profile/profile.h"

namespace likwid_auto::collector {

void HistoryReading::add(const core::ActivityClock& clock, std::uint64_t now) {
    using core::Activity;
    using core::Category;
    using core::ClockPlace;
    using core::ClockState;
    std::array<std::uint64_t, ClockState::index_bits + 1> sums{};
    for (std::size_t i = 0; i < clock.sums.size(); ++i) sums[i] = clock.sums[i].get();
    const ClockState state{clock.state.get()};
    const std::uint64_t so_far = state.weighted(core::elapsed(clock.since.get(), now));
    const bool asks_for_lock = state.index() == ClockState::index_of(state.place(), ClockState::lock_request);
    sums[asks_for_lock ? ClockState::index_of(state.place(), Activity::lock) : state.index()] += so_far;

    for (const ClockPlace place : {ClockPlace::team, ClockPlace::nested_team}) {
        team[Category::work] += sums[ClockState::index_of(place, ClockState::lock_request)];
        for (const core::ActivityInfo& activity : core::activities) {
            const std::uint64_t sum = sums[ClockState::index_of(place, activity.id)];
            if (activity.category != Category::imbalance) {
                team[activity.category] += sum;
            } else if (place == ClockPlace::nested_team) {
                team[Category::work] += sum;
            }
        }
    }
    (clock.is_main.get() != 0 ? main_mpi : other_mpi) += sums[ClockState::index_of(ClockPlace::outside, Activity::mpi)];
    passes += clock.passes.get();
}

void HistoryLog::add(const HistoryReading& reading) {
    readings_.push_back(reading);
    readings_.back().resident_bytes = std::max(reading.resident_bytes, std::exchange(resident_since_, {}));
    // One step is for the time before the first reading, and one for that after the last.
    while (reading.age_ns / step_ns_ + 2 > profile::History::most_steps) {
        step_ns_ *= 2;
        std::optional<std::uint64_t> resident;
        for (const HistoryReading& one : std::exchange(readings_, {})) {
            resident = std::max(resident, one.resident_bytes);
            if (one.age_ns < due_ns()) continue;
            readings_.emplace_back(one).resident_bytes = std::exchange(resident, {});
        }
        resident_since_ = std::max(resident_since_, resident);
    }
}

std::vector<HistoryReading> HistoryLog::readings(const std::optional<HistoryReading>& now) const {
    std::vector<HistoryReading> all = readings_;
    if (!now) return all;
    all.push_back(*now);
    all.back().resident_bytes = std::max(now->resident_bytes, resident_since_);
    // A sliver at the end would show mostly the noise of its two readings.
    if (all.size() > 2 && now->cpu_ns && now->age_ns - readings_.back().age_ns < step_ns_ / 2) {
        all.back().resident_bytes = std::max(all.back().resident_bytes, readings_.back().resident_bytes);
        all.erase(all.end() - 2);
    }
    return all;
}

}  // namespace likwid_auto::collector
