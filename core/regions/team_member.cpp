#include "core/regions/team_member.h"

#include "core/base/atomic_max.h"
#include "core/regions/pinning.h"
#include "core/regions/scopes.h"
#include "core/regions/stretches.h"
#include "core/regions/thread_life.h"

namespace likwid_auto::core {
namespace {

void take_place(Thread& thread, const Launch& launch, std::uint32_t number) noexcept {
    if (launch.place == Launch::Place::hidden) return;
    if (launch.place != Launch::Place::nested) {
        pin_to_entry(*thread.process, number);
    } else if (number != 0) {
        pin_to_whole_list(*thread.process);
    }
}

/// Gives a runtime's thread the rows that its markers will go to. In a team that the main thread started, those are the
/// rows of its OpenMP thread number. Other teams repeat those numbers, so their threads get rows of their own.
bool have_row_set(Thread& thread, const Launch& launch, std::uint32_t number) noexcept {
    if (thread.origin != ThreadOrigin::runtime) return true;
    const std::uint32_t wanted = launch.place == Launch::Place::under_main ? number : 0;
    const RowSet* row_set = thread.row_set;
    if (row_set != nullptr && (wanted == 0 || thread.named_scopes != nullptr)) return true;
    if (row_set != nullptr && !row_set->by_creation && row_set->number == wanted) return true;
    return choose_row_set(thread, wanted);
}

void report_arrival(Launch& launch, std::uint64_t now) noexcept {
    if (launch.join_weight != 0) fetch_max(launch.last_arrival, now);
}

void resume(Thread& thread, Member& member, std::uint32_t weight) noexcept {
    member.running = true;
    if (member.slot == nullptr) return;
    thread.open_scope(member.scope);
    thread.start_splitting(member.scope);
    member.meter.start(thread.instruments, member.slot->group, weight);
}

/// Commits what the member has done since resume(): its part of the call, or a task at the closing barrier.
void suspend(Thread& thread, Member& member, bool is_call) noexcept {
    const Activity last = std::exchange(thread.activity, Activity::closing);
    member.running = false;
    if (member.slot == nullptr) return thread.log_idle_in(nullptr, ticks());
    Meter& meter = member.meter;
    thread.lap(last);
    thread.stop_splitting(member.scope);
    ThreadTotals& totals = meter.totals();
    totals.span = is_call ? elapsed(member.launch_start, meter.mark()) : totals.ticks.sum();
    totals.last_span = member.span += totals.span;
    meter.commit(*member.slot->row, is_call ? 1 : 0);
    if (ThreadPart* part = member.launch->detail < Detail::team ? nullptr : member.launch->parts.find(member.number))
        [[unlikely]]
        part->keep(member.launch_start, totals, meter.counts(), *member.slot->row);
    report_arrival(*member.launch, meter.mark());
    if (member.scope.inner != nullptr) [[unlikely]]
        move_out_of(thread, member.scope, member.scope.context->parent);
    thread.close_scope(member.scope);
    thread.log_idle_in(member.scope.context, meter.mark());
    if (member.team_size > 1) thread.log.mark_end(LoggedState::last_stretch);
}

std::uint64_t team_state_of(const Member& member, const Launch& launch) noexcept {
    if (launch.place == Launch::Place::hidden && member.outer != nullptr) return member.outer->team_state;
    const bool is_paused = member.slot == nullptr && launch.place != Launch::Place::hidden;
    return LoggedState::of_member(member.number) | (member.shares_cpus ? LoggedState::in_team : 0) |
           (is_paused ? LoggedState::paused : 0);
}

/// Only the outermost teams of two or more count in the breakdown, each member for its share.
ClockState clock_place_of(const Member& member, const Launch& launch) noexcept {
    if (member.slot != nullptr && member.team_size > 1 && launch.place != Launch::Place::nested)
        return ClockState::at_work(ClockPlace::team, member.team_size);
    if (member.number != 0) return {};
    const ClockState outside = member.clock_outside;
    return outside.place() == ClockPlace::team && member.slot != nullptr ? outside.moved_to(ClockPlace::nested_team)
                                                                         : outside;
}

}  // namespace

void abandon_teams(Thread& thread) noexcept {
    for (Member* member = thread.member; member != nullptr; member = member->outer) {
        if (member->is_measuring()) thread.close_scope(member->scope);
        thread.stop_splitting(member->scope);
        member->running = false;
    }
    thread.activity = Activity::work;
    thread.task.row = nullptr;
    thread.member = nullptr;
    thread.launch = nullptr;
    thread.unrecorded_launches = 0;
}

void enter_team(Launch& launch, std::uint32_t number, std::uint32_t team_size) noexcept {
    with_thread([&](Thread& thread) {
        // No event tells a worker when its team has ended, so it leaves that team only as it enters the next.
        if (number != 0) abandon_teams(thread);
        if (launch.process != thread.process || !have_row_set(thread, launch, number)) return;
        take_place(thread, launch, number);
        Member* member = next_deeper(thread.member, thread.first_member, [&](Member& made) {
            made.scope.meter = &made.meter;
            return made.meter.reserve(thread.instruments);
        });
        if (member == nullptr) return thread.process->report_no_room();
        if (thread.member != nullptr) thread.stop_splitting(thread.member->scope);  // Until leave_team().
        thread.member = member;
        member->activity_outside = std::exchange(thread.activity, Activity::work);
        member->task_outside = std::exchange(thread.task.row, nullptr);
        if (number == 0) launch.primary = member;

        member->launch = &launch;
        member->launch_start = launch.start;
        member->launch_index = launch.index;
        member->span = 0;
        member->number = number;
        member->team_size = team_size;
        member->arrived = member->ran_late_tasks = false;
        member->shares_cpus = team_size > 1 || launch.place == Launch::Place::nested;
        member->scope.context = launch.context;
        member->slot =
            launch.context == nullptr ? nullptr : thread.row_slot(launch.context, launch.group, number, team_size);
        if (member->slot != nullptr && number == 0) {
            member->slot->row->open.store(launch.start, std::memory_order_relaxed);
            if (team_size > 1 && !launch.in_measured_team) begin_outermost_team(thread, launch);
        }
        std::uint32_t weight = member->slot == nullptr ? 0 : member->slot->governor.weight(launch.index);
        if (launch.detail >= Detail::team) [[unlikely]] {
            // The starting thread read these cache lines last, and they can come back while this one works.
            if (const ThreadPart* part = launch.parts.find_or_add(number)) {
                prefetch_for_writing(part);
                prefetch_for_writing(&part->totals.cpu_ns);
            }
            if (launch.detail == Detail::events) weight = 1;
        }
        thread.team_state = member->team_state = team_state_of(*member, launch);
        member->clock_outside = thread.clock.place;
        thread.clock.place = clock_place_of(*member, launch);
        resume(thread, *member, weight);
        const std::uint64_t now = thread.time_of_lap();
        thread.log_state(now, member->slot != nullptr ? TraceKind::joined : TraceKind::state,
                         member->slot != nullptr ? elapsed(launch.start, now) : 0);
        begin_first_stretch(*member);
        if (number == 0) member->stretch.place = launch.first_construct;
    });
}

void arrive(Thread& thread, Member& member) noexcept {
    if (member.arrived) return;
    member.arrived = true;
    suspend(thread, member, true);
    if (member.slot != nullptr) end_last_stretch(thread, member);
    const Process& process = *thread.process;
    if (member.slot == nullptr || member.meter.weight() == 0 || process.plan.exact) return;
    const std::uint64_t negligible = process.ticks_per_microsecond / 8;
    member.slot->governor.observe(member.span, member.meter.reading_ticks(), negligible);
}

void arrive() noexcept {
    with_known_thread([](Thread& thread) {
        if (thread.member != nullptr) arrive(thread, *thread.member);
    });
}

const Launch* current_launch() noexcept {
    const Thread* thread = known_thread();
    return thread == nullptr || thread->member == nullptr || thread->member->arrived ? nullptr : thread->member->launch;
}

void prefetch_next_launch() noexcept {
    const Thread* thread = known_thread();
    if (thread != nullptr && thread->member != nullptr && thread->member->number != 0)
        __builtin_prefetch(thread->member->launch);
}

bool in_team(const Thread& thread) noexcept { return thread.member != nullptr && thread.member->running; }

void switch_after_arrival(Thread& thread, Member& member, Activity next) noexcept {
    // A task that waits for other tasks idles in the closing barrier too.
    if (activities[next].category == Category::imbalance) {
        if (member.running) suspend(thread, member, false);
        return;
    }
    if (!member.running) {
        member.ran_late_tasks = true;
        resume(thread, member, member.meter.weight());
    } else if (next != thread.activity) {
        thread.lap(thread.activity);
    } else {
        return;
    }
    thread.activity = next;
    thread.log_state(thread.time_of_lap());
}

void leave_team(Thread& thread, const Member& inner) noexcept {
    thread.activity = inner.activity_outside;
    thread.task.row = inner.task_outside;
    thread.clock.place = inner.clock_outside;
    Member* outer = thread.member = inner.outer;
    thread.team_state = outer != nullptr ? outer->team_state : thread.state_outside_teams();
    if (outer == nullptr || !outer->is_measuring()) return;
    thread.start_splitting(outer->scope);
    if (inner.slot != nullptr && !inner.ran_late_tasks) outer->meter.lap_over(thread.instruments, inner.meter);
}

}  // namespace likwid_auto::core
