#include "tools/collector/sampling/attribution.h"

namespace likwid_auto::collector {

using core::Activity;
using core::LoggedState;

Attribution::Track& Attribution::track(std::size_t log) {
    if (log >= tracks_.size()) tracks_.resize(log + 1);
    return tracks_[log];
}

void Attribution::keep_awake(std::size_t log, std::uint64_t until_ticks) { track(log).awake_until = until_ticks; }

UnwoundStack Attribution::unwind(const ThreadSnapshot& snapshot, bool looks_for_mpi) {
    if (!unwinder_) unwinder_.emplace(space_);
    UnwoundStack stack = unwinder_->unwind(snapshot, looks_for_mpi);
    frame_count_ += stack.frames.size();
    return stack;
}

std::uint32_t Attribution::stack_of(const std::optional<ThreadSnapshot>& snapshot) {
    if (!snapshot) return table_.stack_of(profile::label::system);
    const UnwoundStack stack = unwind(*snapshot, false);
    return table_.stack_of(stack, *unwinder_);
}

/// Where the log leaves out short waits, the stack tells them from work.
SampleKey Attribution::classify(LoggedState state, const std::optional<ThreadSnapshot>& snapshot) {
    const std::uint32_t context = state.context();
    const Activity logged = state.activity();
    const bool is_idle = core::activities[logged].category == core::Category::imbalance;
    const bool may_run_task = is_idle && snapshot && state.has(LoggedState::unlogged_tasks);
    if (logged != Activity::work && !may_run_task) return {.context = context, .activity = logged};
    if (!snapshot) {
        if (state.has(LoggedState::may_wait)) return {.context = context, .activity = Activity::lock};
        return {.context = context, .stack = stack_of(snapshot)};
    }
    const UnwoundStack unwound = unwind(*snapshot, state.has(LoggedState::unlogged_mpi));
    if (unwound.is_in_mpi) return {.context = context, .activity = Activity::mpi};
    const std::uint32_t stack = table_.stack_of(unwound, *unwinder_);
    if (table_.label_of(stack) == profile::label::runtime) {
        if (may_run_task) return {.context = context, .activity = logged};
        if (state.has(LoggedState::may_wait | LoggedState::unlogged_locks))
            return {.context = context, .activity = Activity::lock};
        if (state.has(LoggedState::unlogged_tasks)) return {.context = context, .activity = Activity::barrier};
    }
    return {.context = context, .stack = stack};
}

bool Attribution::is_alone(const Sample& sample) const {
    for (std::size_t log = 0; log < tracks_.size(); ++log) {
        if (log == sample.log || tracks_[log].awake_until < sample.ticks) continue;
        const auto other = state_at(logs_.log(log), sample.ticks);
        if (other && other->state.activity() == Activity::work && !other->state.has(LoggedState::paused)) return false;
    }
    return true;
}

/// No event tells a worker that its team has ended, so its log has it in the closing barrier until it joins the next.
bool Attribution::team_is_running(std::uint32_t context, std::uint64_t ticks) const {
    const auto starter = starters_.find(context);
    const auto found = state_at(logs_.log(starter == starters_.end() ? 0 : starter->second), ticks);
    return found && logs_.is_inside(found->state.context(), context);
}

void Attribution::add(const Sample& sample) {
    const std::optional<FoundState> found = state_at(logs_.log(sample.log), sample.ticks);
    if (!found) return table_.add_unplaced(sample.weight);
    const LoggedState state = found->state;
    if (state.has(LoggedState::paused)) return;
    const bool in_team = state.has(LoggedState::in_team);
    if (in_team && state.member() == 0 && sample.log != 0) starters_[state.context()] = sample.log;

    SampleKey key = classify(state, sample.snapshot);
    if (key.activity == Activity::closing && state.member() != 0 && !team_is_running(key.context, sample.ticks))
        key.context = 0;
    if (key.activity != Activity::work) return table_.add(key, sample.weight);

    if (in_team) table_.add_to_member(state, key.stack, sample.weight);
    key.serial = !in_team && is_alone(sample);
    if (!in_team && !key.serial) return table_.add(key, sample.weight);
    // A thread that works alone, and starts no teams, is in the main thread's gap.
    const bool borrows_gap = key.serial && logs_.log(sample.log).last_ended == 0;
    const std::size_t log = borrows_gap ? 0 : sample.log;
    const std::optional<FoundState> at = log == sample.log ? found : state_at(logs_.log(log), sample.ticks);
    Track& own = track(log);
    if (!at || (log != sample.log && (at->state.has(LoggedState::in_team) || at->entry < own.pending_from)))
        return table_.add(key, sample.weight);
    settle(log, at->entry - 1);
    own.pending_from = at->entry;
    table_.add(own.pending, key, sample.weight);
}

void Attribution::add_early(std::optional<ThreadSnapshot> snapshot, profile::Weight weight) {
    table_.add(track(0).pending, {.stack = stack_of(snapshot), .serial = true}, weight);
}

void Attribution::book_pending(Track& track, std::uint32_t construct) {
    for (const auto& [key, weight] : std::exchange(track.pending, {}))
        table_.add({key.context, construct, key.stack, key.activity, key.serial}, weight);
}

void Attribution::settle(std::size_t log, std::uint64_t last_entry) {
    Track& own = track(log);
    if (own.pending.empty()) return;
    if (const auto end = first_end(logs_.log(log), own.pending_from, last_entry)) {
        book_pending(own, end->state.ended());
    } else {
        own.pending_from = std::max(own.pending_from, last_entry);  // That entry may still get its mark.
    }
}

void Attribution::settle() {
    for (std::size_t log = 0; log < std::min(tracks_.size(), logs_.log_count()); ++log)
        settle(log, core::elapsed(1, logs_.log(log).newest));
}

void Attribution::close(std::size_t log) { book_pending(track(log), 0); }

SampleSet Attribution::copy() const {
    SampleSet set = table_.copy();
    for (std::size_t log = 0; log < std::min(tracks_.size(), logs_.log_count()); ++log) {
        // Only a thread that starts teams is in the gap after the last one.
        const std::uint32_t construct = logs_.log(log).last_ended != 0 ? SampleKey::still_open : 0;
        for (const auto& [key, weight] : tracks_[log].pending)
            set.totals.push_back({{key.context, construct, key.stack, key.activity, key.serial}, weight});
    }
    if (unwinder_ && !unwinder_->problem().empty())
        set.notes.push_back("samples have no stacks: " + unwinder_->problem());
    return set;
}

}  // namespace likwid_auto::collector
