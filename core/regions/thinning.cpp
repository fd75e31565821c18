#include "core/regions/thinning.h"

namespace likwid_auto::core {
namespace {

using OpenSite = ThinnedLap::OpenSite;

/// The history's steps are far longer, so it hardly matters to them that a lap's waits are booked at its end.
constexpr std::uint64_t longest_lap_us = 1000;

SiteTiming& timing_of(const OpenSite& open) noexcept { return open.site->timing_of(open.activity); }

/// The interval under way.
OpenSite current_site(const Thread& thread) noexcept {
    return {thread.task.site != nullptr ? thread.task.site : thread.lap_state.own_code, thread.activity};
}

/// The region's own work is never timed. It is what the waits leave.
bool is_own_work(const ThinnedLap& lap, const OpenSite& open) noexcept {
    return open.site == lap.own_code && open.activity == Activity::work;
}

void book(ThinnedLap& lap, Member& member, const OpenSite& open, std::uint64_t length) noexcept {
    member.unbooked[open.activity] += length;
    if (ConstructRow* row = open.site->row) (open.activity == Activity::work ? row->time : row->wait).add(length);
    if (open.task == nullptr) return;
    open.task->row->wait.add(length);
    lap.locked += length;
}

/// Books the intervals that were only counted. A task's or a barrier's is counted as it begins, and a lock's as it
/// ends.
void book_skipped(ThinnedLap& lap, Member& member, const OpenSite& open) noexcept {
    const std::uint32_t skipped = timing_of(open).take_skipped();
    if (skipped == 0) return;
    lap.changes += open.activity == Activity::lock ? 2 * skipped : skipped;
    if (is_own_work(lap, open)) return;
    lap.untimed += skipped;
    book(lap, member, open, skipped * timing_of(open).mean());
    if (open.site->row != nullptr) open.site->row->is_estimate.store(1, std::memory_order_relaxed);
}

void book_skipped(ThinnedLap& lap, Member& member) noexcept {
    for (const OpenSite& open : std::span(lap.open).first(lap.open_count)) book_skipped(lap, member, open);
}

/// False if there is no room.
bool open_site(ThinnedLap& lap, const OpenSite& site) noexcept {
    SiteTiming& timing = timing_of(site);
    if (timing.is_open()) return true;
    if (lap.open_count == lap.open.size()) return false;
    if (lap.open_count == 0) lap.watch.ask_for_pulse();
    lap.open[lap.open_count] = site;
    keep_order();
    ++lap.open_count;
    timing.open();
    if (is_own_work(lap, site)) timing.skip_all();
    return true;
}

void observe(const Thread& thread, const Member& member, const OpenSite& site, std::uint64_t length,
             std::uint64_t now) noexcept {
    timing_of(site).observe(length, now, member.slot->thinning->governor.one_in(), thread.instruments.microsecond);
}

/// Ends the interval under way, and returns what that has added to the booked times.
std::uint64_t end_interval(Thread& thread, Member& member, std::uint64_t now, bool is_whole) noexcept {
    ThinnedLap& lap = thread.lap_state;
    const OpenSite site = current_site(thread);
    const std::uint64_t locked = std::exchange(lap.locked, 0);
    if (is_own_work(lap, site)) return 0;
    // A drawn interval stands for others, which do not have the way from one reading of the clock to the next.
    const std::uint64_t left_out = locked + (lap.is_drawn ? thread.instruments.costs.change : 0);
    const std::uint64_t length = lap.since != 0 ? elapsed(lap.since + left_out, now) : lap.watch.long_length(now);
    if (is_whole && (lap.since != 0 ? lap.is_drawn : length != 0)) observe(thread, member, site, length, now);
    book(lap, member, site, length);
    return length;
}

void note_reading(ThinnedLap& lap, std::uint64_t now) noexcept {
    ++lap.readings;
    lap.watch.note_reading(now);
    lap.change_beat = lap.since == 0 ? lap.watch.noted_beat() : PulseWatch::no_beat;
}

/// From the first time on, the log says of the region's thinned laps that such waits are missing from it.
void mark_unlogged(Thread& thread, const Member& member, std::uint64_t flags, std::uint64_t now) noexcept {
    if ((thread.team_state & flags) == flags) return;
    member.slot->thinning->unlogged |= flags;
    thread.team_state |= flags;
    // In the closing barrier, no event tells a worker that the last task is behind it.
    thread.log.write(now, thread.state_in(thread.context(), member.arrived ? Activity::closing : thread.activity));
}

/// Every interval has been booked. The lap ends with `last_length` ticks of the wait `last`, which may be 0.
[[gnu::noinline]] void finish(Thread& thread, Member& member, Activity last, std::uint64_t last_length) noexcept {
    ThinnedLap& lap = thread.lap_state;
    Instruments& instruments = thread.instruments;
    book_skipped(lap, member);
    lap.watch.forget();
    lap.change_beat = PulseWatch::no_beat;
    for (; lap.open_count != 0; --lap.open_count) timing_of(lap.open[lap.open_count - 1]).close();
    thinned_thread = nullptr;
    thread.thinned = nullptr;
    lap.counted_lock = lap.timed_lock = nullptr;
    thread.team_state = member.team_state;

    member.unbooked[last] -= last_length;
    const PerActivity<std::uint64_t> booked =
        member.meter.end_mixed_lap(instruments, member.unbooked, last, last_length);
    ThreadTotals& totals = member.meter.totals();
    totals.untimed += lap.untimed;
    totals.overhead += lap.changes * instruments.costs.counted_change + (lap.readings + 4) * instruments.costs.change;
    const std::uint64_t now = thread.task.since = member.meter.mark();
    thread.clock.book_mixed(now, booked, thread.activity);
    if (member.slot->thinning->governor.count(lap.changes)) decide_on_thinning(thread, member);
    if (member.arrived && thread.activity == Activity::closing)
        return suspend_after_arrival(thread, member, last_length);
    thread.log_state(now);
}

bool is_over(const ThinnedLap& lap, const Member& member, std::uint64_t now) noexcept {
    return lap.changes >= member.slot->thinning->governor.changes_per_lap() || now >= member.lap_deadline;
}

bool change(Thread& thread, Member& member, ConstructSlot* task, Activity next, bool is_at_barrier) noexcept {
    ThinnedLap& lap = thread.lap_state;
    const Activity last = thread.activity;
    const OpenSite site{task != nullptr ? task : lap.own_code, next == Activity::work ? next : lap.idle};
    const std::uint64_t now = ticks();
    // The locks inside an interval must be known to take them out of it, and the waits in a stretch to end that.
    lap.has_locks || is_at_barrier ? book_skipped(lap, member) : book_skipped(lap, member, current_site(thread));
    const std::uint64_t length = end_interval(thread, member, now, true);
    // A lap ends before a wait where it can. That wait is then measured in full, and shows what the counters do in one.
    // In the closing barrier, the work must be that of a known task: see end_thinned_lap().
    if (lap.watch.is_long(length) || (last == Activity::work && is_over(lap, member, now)) ||
        (member.arrived && is_own_work(lap, site)) || (!is_at_barrier && !open_site(lap, site))) {
        finish(thread, member, last, last != Activity::work && lap.watch.is_long(length) ? length : 0);
        return false;
    }
    if (!is_at_barrier && site.activity != last) mark_unlogged(thread, member, LoggedState::unlogged_tasks, now);
    note_reading(lap, now);
    lap.is_drawn = !is_at_barrier && (timing_of(site).is_due() || !lap.watch.is_recent());
    const bool is_timed = !is_own_work(lap, site) && (is_at_barrier || lap.is_drawn);
    lap.since = is_timed ? now : 0;
    is_timed || is_own_work(lap, site) ? void(++lap.changes) : timing_of(site).skip();
    lap.change_beat = is_timed ? PulseWatch::no_beat : lap.watch.noted_beat();
    thread.task.site = task;
    thread.clock.show(thread.activity = site.activity);
    if (is_at_barrier) thread.log.write(now, thread.state_in(thread.context(), site.activity));
    if (is_timed && lap.is_drawn) lap.since = ticks();
    return true;
}

/// For the first request of a lock in a lap, or after a beat. Null if the lap must end.
[[gnu::noinline]] ConstructSlot* prepare_lock(Thread& thread, const Member& member, LockCall call) noexcept {
    ThinnedLap& lap = thread.lap_state;
    const OpenSite site{thread.construct_slot({.address = call.caller, .kind = call.kind}, *member.scope.context),
                        Activity::lock, thread.task.site};
    lap.place_of(call.caller) = {call.caller, site.site};
    const std::uint64_t now = ticks();
    // An untimed task that has turned out long would be lost if the watch went on from here.
    const bool is_in_long_task = site.task != nullptr && lap.since == 0 && lap.watch.long_length(now) != 0;
    if (site.site == nullptr || thread.activity != Activity::work || is_over(lap, member, now) || is_in_long_task ||
        !open_site(lap, site))
        return nullptr;
    lap.has_locks = true;
    mark_unlogged(thread, member, LoggedState::unlogged_locks, now);
    note_reading(lap, now);
    return site.site;
}

}  // namespace

[[gnu::noinline]] void decide_on_thinning(const Thread& thread, const Member& member) noexcept {
    const Instruments& instruments = thread.instruments;
    RowSlot& slot = *member.slot;
    const ThreadTotals& ended = slot.row->totals();
    // A meter that does not run has been added to the row.
    const std::uint64_t own_time = ended.ticks.sum() + (member.running ? member.meter.totals().ticks.sum() : 0);
    slot.thinning->governor.decide(own_time, ended.calls, instruments.costs.change,
                                   instruments.reading_cost(slot.group));
}

[[gnu::noinline]] Member* begin_thinned_lap(Thread& thread, Member& member) noexcept {
    const bool is_in_task = thread.task.site != nullptr;
    if (thread.splitting != &member.scope || member.scope.next_splitting != nullptr || (member.arrived && !is_in_task))
        return nullptr;
    const std::uint64_t now = ticks();
    const std::uint64_t mark = member.meter.mark();
    member.lap_deadline = mark + longest_lap_us * thread.instruments.microsecond;
    if (now >= member.lap_deadline) return nullptr;
    ThinnedLap& lap = thread.lap_state;
    if (std::exchange(lap.known_in, member.slot) != member.slot) lap.known = {};
    lap.own_code = &member.slot->thinning->own_code;
    lap.idle = member.arrived ? Activity::closing : Activity::barrier;
    lap.since = is_in_task ? thread.task.since : 0;
    lap.is_drawn = lap.has_locks = false;
    lap.locked = lap.changes = lap.readings = lap.untimed = 0;
    member.unbooked[Activity::work] = is_in_task ? elapsed(mark, thread.task.since) : 0;
    mark_unlogged(thread, member, member.slot->thinning->unlogged | (member.arrived ? LoggedState::unlogged_tasks : 0),
                  now);
    thinned_thread = &thread;
    return thread.thinned = &member;
}

[[gnu::noinline]] void end_thinned_lap(Thread& thread, Member& member) noexcept {
    const std::uint64_t now = ticks();
    const Activity last = thread.activity;
    book_skipped(thread.lap_state, member);
    if (last != Activity::closing) {
        const std::uint64_t length = end_interval(thread, member, now, false);
        return finish(thread, member, last, last != Activity::work ? length : 0);
    }
    // A worker comes here long after its team has ended, so that last wait is all that the booked intervals leave.
    const std::uint64_t idle = elapsed(member.meter.mark() + member.unbooked.sum(), now);
    member.unbooked[last] += idle;
    finish(thread, member, last, idle);
}

[[gnu::flatten]] bool change_thinly(Thread& thread, Member& member, ConstructSlot* task, Activity next) noexcept {
    return change(thread, member, task, next, false);
}

bool change_thinly_at_barrier(Thread& thread, Member& member, Activity next) noexcept {
    return change(thread, member, thread.task.site, next, true);
}

bool request_lock_thinly(Thread& thread, Member& member, LockCall call) noexcept {
    ThinnedLap& lap = thread.lap_state;
    lap.counted_lock = lap.timed_lock = nullptr;
    ConstructSlot* site = counted::site_at(thread, call.caller);
    const bool is_routine = site != nullptr && site->timing.is_open() && lap.watch.is_recent() &&
                            !is_over(lap, member, lap.watch.last_reading());
    if (!is_routine && (site = prepare_lock(thread, member, call)) == nullptr) [[unlikely]] {
        end_thinned_lap(thread, member);
        return false;
    }
    thread.clock.show(ClockState::lock_request);
    if (site->timing.is_due() || !lap.watch.is_recent()) {
        lap.timed_lock = site;
        lap.lock_since = ticks();
    } else {
        lap.counted_lock = site;
    }
    return true;
}

[[gnu::flatten]] bool acquire_lock_thinly(Thread& thread, bool acquires) noexcept {
    const std::uint64_t now = ticks();
    Member& member = *thread.thinned;
    ThinnedLap& lap = thread.lap_state;
    const bool is_timed = lap.counted_lock == nullptr;
    const OpenSite site{is_timed ? lap.timed_lock : lap.counted_lock, Activity::lock, thread.task.site};
    lap.counted_lock = lap.timed_lock = nullptr;
    if (site.site == nullptr) {
        end_thinned_lap(thread, member);
        return false;
    }
    // As in end_interval(), but the way is shorter here.
    const std::uint64_t length =
        is_timed ? elapsed(lap.lock_since + thread.instruments.costs.change / 2, now) : lap.watch.long_length(now);
    site.site->row->calls.add(acquires ? 1 : 0);
    if (is_timed || length != 0) {
        book_skipped(lap, member, site);
        observe(thread, member, site, length, now);
        book(lap, member, site, length);
        lap.changes += 2;
        ++lap.readings;
    } else {
        site.site->timing.skip();
    }
    note_reading(lap, now);
    thread.clock.show(Activity::work);
    if (lap.watch.is_long(length)) [[unlikely]] {
        book_skipped(lap, member);
        end_interval(thread, member, now, false);
        finish(thread, member, Activity::lock, length);
    }
    return true;
}

}  // namespace likwid_auto::core
