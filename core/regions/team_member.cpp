#include "core/regions/team_member.h"

#include "core/regions/scopes.h"
#include "core/regions/stretches.h"
#include "core/regions/thinning.h"

namespace likwid_auto::core {
namespace {

using Place = Fork::Place;

void resume(Thread& thread, Member& member, std::uint32_t weight) noexcept {
    member.running = true;
    if (member.slot != nullptr || member.is_excluded) thread.open_scope(member.scope);
    if (member.slot == nullptr) return;
    thread.start_splitting(member.scope);
    member.meter.start(thread.instruments, member.slot->group, weight);
}

void close_scope(Thread& thread, Member& member) noexcept {
    if (member.scope.inner != nullptr) [[unlikely]]
        move_out_of(thread, member.scope, member.scope.context->parent);
    thread.close_scope(member.scope);
}

/// See log_excluded() in team_entry.cpp.
void suspend_excluded(Thread& thread, Member& member) noexcept {
    close_scope(thread, member);
    if (member.number != 0) thread.log.write_if_new(thread.state_in(member.scope.context, Activity::closing));
}

/// Commits what the member has done since resume(): its part of the call, or tasks at the closing barrier. Its meter
/// must have ended the last lap, of which `idle` ticks came after the work.
void commit(Thread& thread, Member& member, bool is_call, std::uint64_t idle) noexcept {
    Meter& meter = member.meter;
    const Fork& fork = *member.fork;
    thread.stop_splitting(member.scope);
    ThreadTotals& totals = meter.totals();
    totals.ticks[Activity::closing] = 0;
    totals.span = is_call ? elapsed(fork.start, meter.mark()) : totals.ticks.sum();
    totals.last_span = member.span += totals.span;
    meter.commit(*member.slot->row, is_call ? 1 : 0);
    if (ThreadPart* part = member.keeps_part ? member.launch->parts.find(member.number) : nullptr) [[unlikely]]
        part->keep(fork.start, totals, meter.counts(), *member.slot->row);
    if (fork.join_weight != 0) member.raise(member.launch->last_arrival, meter.mark() - idle, *thread.process);
    close_scope(thread, member);
    thread.log_idle_in(member.scope.context, meter.mark());
    if (member.team_size > 1) thread.log.mark_end(LoggedState::last_stretch);
}

void suspend(Thread& thread, Member& member, bool is_call) noexcept {
    const Activity last = std::exchange(thread.activity, Activity::closing);
    member.running = false;
    if (member.is_excluded) return suspend_excluded(thread, member);
    if (member.slot == nullptr) return thread.log_idle_in(nullptr, ticks());
    thread.lap(last);
    commit(thread, member, is_call, 0);
}

std::uint64_t team_state_of(const Member& member, Place place) noexcept {
    if (place == Place::hidden && member.outer != nullptr) return member.outer->team_state;
    const std::uint64_t state = LoggedState::of_member(member.number) | (member.shares_cpus ? LoggedState::in_team : 0);
    if (member.slot != nullptr || place == Place::hidden) return state;
    return state | (member.is_excluded ? LoggedState::unlogged_tasks : LoggedState::paused);
}

/// Only the outermost teams of two or more count in the breakdown, each member for its share.
ClockState clock_place_of(const Member& member, Place place) noexcept {
    if (member.slot != nullptr && member.team_size > 1 && place != Place::nested) return member.slot->clock_state;
    if (member.number != 0) return {};
    const ClockState outside = member.clock_outside;
    return outside.place() == ClockPlace::team && member.slot != nullptr ? outside.moved_to(ClockPlace::nested_team)
                                                                         : outside;
}

/// Returns for how many calls this one's counts stand.
[[gnu::noinline]] std::uint32_t prepare_part(const Member& member, std::uint32_t weight) noexcept {
    // The starting thread read these cache lines last, and they can come back while this one works.
    if (const ThreadPart* part = member.launch->parts.find_or_add(member.number)) {
        prefetch_for_writing(part);
        prefetch_for_writing(&part->totals.cpu_ns);
    }
    return member.fork->terms.detail == Detail::events ? 1 : weight;
}

void start_measuring(Thread& thread, Member& member) noexcept {
    const Fork& fork = *member.fork;
    std::uint32_t weight = member.slot->governor.weight(fork.index);
    if (member.keeps_part) [[unlikely]]
        weight = prepare_part(member, weight);
    if (member.number == 0) primary_has_entered(thread, *member.launch, *member.slot, member.team_size);
    resume(thread, member, weight);
    const std::uint64_t now = member.meter.mark();
    thread.log_state(now, TraceKind::joined, thread.trace != nullptr ? elapsed(fork.start, now) : 0);
    begin_first_stretch(member);
    if (member.number == 0) member.stretch.place = member.launch->first_construct;
}

/// Null if there is no memory.
Member* add_member(Thread& thread, const Fork& fork, const Fork::Terms& terms, RowSlot* slot, std::uint32_t number,
                   std::uint32_t team_size) noexcept {
    Member* member = next_deeper(thread.member, thread.first_member,
                                 [&](Member& made) { return made.meter.reserve(thread.instruments); });
    if (member == nullptr) {
        thread.process->report_no_room();
        return nullptr;
    }
    if (thread.member != nullptr) thread.stop_splitting(thread.member->scope);  // Until leave_team().
    thread.member = member;
    member->activity_outside = std::exchange(thread.activity, Activity::work);
    member->task_outside = std::exchange(thread.task.site, nullptr);
    if (number == 0) terms.launch->primary = member;

    member->fork = &fork;
    member->launch = terms.launch;
    member->span = 0;
    member->unbooked = {};
    member->number = number;
    member->team_size = team_size;
    member->arrived = member->running = member->ran_late_tasks = false;
    member->shares_cpus = team_size > 1 || terms.place == Place::nested;
    member->is_excluded = !terms.is_measured && terms.context != nullptr;
    member->keeps_part = terms.detail >= Detail::team;
    member->slot = slot;
    member->may_thin = slot != nullptr && thread.process->may_thin && !member->keeps_part;
    member->scope.context = terms.context;
    member->scope.meter = slot != nullptr ? &member->meter : nullptr;
    thread.team_state = member->team_state = team_state_of(*member, terms.place);
    member->clock_outside = thread.clock.place;
    thread.clock.place = clock_place_of(*member, terms.place);
    return member;
}

}  // namespace

void abandon_teams(Thread& thread) noexcept {
    end_thinned_lap(thread);
    for (Member* member = thread.member; member != nullptr; member = member->outer) {
        if (!member->running) continue;
        if (member->slot != nullptr || member->is_excluded) thread.close_scope(member->scope);
        thread.stop_splitting(member->scope);
        member->running = false;
    }
    thread.activity = Activity::work;
    thread.task.site = nullptr;
    thread.member = nullptr;
    thread.launch = nullptr;
    thread.unrecorded_launches = 0;
}

[[gnu::noinline, gnu::flatten]] void enter_in_full(Thread& thread, const Fork& fork, RowSlot* slot,
                                                   std::uint32_t number, std::uint32_t team_size) noexcept {
    Member* member = add_member(thread, fork, fork.terms, slot, number, team_size);
    if (member == nullptr) return;
    if (slot != nullptr) return start_measuring(thread, *member);
    resume(thread, *member, 0);
    if (member->is_excluded) return thread.log.write_if_new(thread.state_in(member->scope.context, Activity::work));
    thread.log_state(thread.time_of_lap());
}

[[gnu::noinline, gnu::flatten]] void become_member(Thread& thread) noexcept {
    using enum PlainPart::Counting;
    const PlainPart& part = thread.plain;
    const bool has_arrived = std::exchange(thread.plain.stage, PlainPart::Stage::none) == PlainPart::Stage::arrived;
    // The fork may be in other use by now, but only that of a worker that idles, and so has no more use for its launch.
    const Fork::Terms terms{.context = part.context,
                            .launch = __atomic_load_n(&part.fork->terms.launch, __ATOMIC_RELAXED),
                            .is_measured = part.slot != nullptr};
    Member* member = add_member(thread, *part.fork, terms, part.slot, part.number, part.team_size);
    if (member == nullptr) return;
    if (part.slot != nullptr) {
        const OsSample os = part.counting == tripwire
                                ? thread.instruments.os.carried_forward(part.since, part.faults_mark)
                                : OsSample{};
        member->meter.start_from(thread.instruments, part.slot->group, part.counting == skipped ? 0 : 1, part.since,
                                 os);
        begin_first_stretch(*member);
        if (part.number == 0) member->stretch.place = member->launch->first_construct;
    }
    if (has_arrived) {
        member->arrived = true;
        member->span = part.span;
        member->stretch.busy = part.work;
        thread.activity = Activity::closing;
        return;
    }
    member->running = true;
    thread.open_scope(member->scope);
    if (part.slot != nullptr) thread.start_splitting(member->scope);
}

[[gnu::noinline, gnu::flatten]] void arrive(Thread& thread, Member& member) noexcept {
    end_thinned_lap(thread);
    member.arrived = true;
    suspend(thread, member, true);
    if (member.slot == nullptr) return;
    end_last_stretch(thread, member);
    if (member.meter.weight() != 0) observe_call(thread, *member.slot, member.span, member.meter.reading_ticks());
}

const Fork* fork_unless_arrived(const Member& member) noexcept { return member.arrived ? nullptr : member.fork; }

bool in_team(const Thread& thread) noexcept { return thread.member != nullptr && thread.member->running; }

void suspend_after_arrival(Thread& thread, Member& member, std::uint64_t idle) noexcept {
    member.running = false;
    commit(thread, member, false, idle);
}

void switch_after_arrival(Thread& thread, Member& member, Activity next) noexcept {
    // A task that waits for other tasks idles in the closing barrier too.
    if (activities[next].category == Category::imbalance) {
        if (member.running) suspend(thread, member, false);
        return;
    }
    if (!member.running) {
        member.ran_late_tasks = true;
        // This lap is booked nowhere. It shows the meter what the counters do between two tasks.
        if (member.may_thin && member.slot->thinning != nullptr && member.slot->thinning->governor.thins())
            member.meter.lap(thread.instruments, Activity::closing);
        resume(thread, member, member.meter.weight());
    } else if (next != thread.activity) {
        thread.lap(thread.activity);
    } else {
        return;
    }
    thread.activity = next;
    if (!member.is_excluded) thread.log_state(thread.time_of_lap());
}

void leave_team(Thread& thread, const Member& inner) noexcept {
    thread.activity = inner.activity_outside;
    thread.task.site = inner.task_outside;
    thread.clock.place = inner.clock_outside;
    Member* outer = thread.member = inner.outer;
    thread.team_state = outer != nullptr ? outer->team_state : thread.state_outside_teams();
    if (outer == nullptr || !outer->is_measuring()) return;
    thread.start_splitting(outer->scope);
    if (inner.slot != nullptr && !inner.ran_late_tasks) outer->meter.lap_over(thread.instruments, inner.meter);
}

}  // namespace likwid_auto::core
