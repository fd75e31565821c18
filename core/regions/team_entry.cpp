// How a thread enters a team, and arrives at its closing barrier.
//
// The whole team waits for these two steps, and most short calls have nothing between them. So in an outermost team a
// thread begins as a PlainPart, which only notes the time. The first event inside the call makes it a Member as from
// that time. If none comes, its arrival adds the call to its row. Nothing of this is an estimate.
#include "core/regions/pinning.h"
#include "core/regions/team_member.h"
#include "core/regions/thread_life.h"

namespace likwid_auto::core {
namespace {

using Counting = PlainPart::Counting;

void take_place(Thread& thread, Fork::Place place, std::uint32_t number) noexcept {
    if (place < Fork::Place::nested) [[likely]] {
        pin_to_entry(*thread.process, number);
    } else if (place == Fork::Place::nested && number != 0) {
        pin_to_whole_list(*thread.process);
    }
}

/// Gives a runtime's thread the rows that its markers will go to. In a team that the main thread started, those are the
/// rows of its OpenMP thread number. Other teams repeat those numbers, so their threads get rows of their own.
bool have_row_set(Thread& thread, Fork::Place place, std::uint32_t number) noexcept {
    if (thread.origin != ThreadOrigin::runtime) return true;
    const std::uint32_t wanted = place == Fork::Place::under_main ? number : 0;
    const RowSet* row_set = thread.row_set;
    if (row_set != nullptr && !row_set->by_creation && row_set->number == wanted) return true;
    if (row_set != nullptr && (wanted == 0 || thread.named_scopes != nullptr)) return true;
    return choose_row_set(thread, wanted);
}

/// An excluded region's waits are not logged, so its samples are told apart by where they fall. A worker is logged as
/// idle throughout, and so needs no new entry for as long as only that region runs.
void log_excluded(Thread& thread) noexcept {
    const PlainPart& part = thread.plain;
    thread.log.write_if_new(part.context->number | LoggedState::of_member(part.number) | LoggedState::unlogged_tasks |
                            (part.team_size > 1 ? LoggedState::in_team : 0) |
                            LoggedState::of_activity(part.number == 0 ? Activity::work : Activity::closing));
}

/// False if the counters need a reading.
bool choose_counting(Thread& thread, const Fork& fork, const RowSlot& slot) noexcept {
    const Instruments& instruments = thread.instruments;
    const std::uint32_t weight = slot.governor.weight(fork.index);
    PlainPart& part = thread.plain;
    part.counting = weight == 0 ? Counting::skipped : Counting::tripwire;
    if (weight == 0) return true;
    if (weight != 1 || instruments.counter_counts[slot.group] != 0) return false;
    if (instruments.os.is_quiet(part.faults_mark)) [[likely]]
        return instruments.os.cpu() == slot.row->cpu.load(std::memory_order_relaxed);
    part.counting = Counting::lost;
    return !thread.process->plan.perf_available;
}

[[gnu::always_inline]] inline void begin_plain_part(Thread& thread, const Fork& fork, RowSlot* slot,
                                                    std::uint32_t number, std::uint32_t team_size) noexcept {
    PlainPart& part = thread.plain;
    part.number = number;
    part.team_size = team_size;
    part.fork = &fork;
    part.context = fork.terms.context;
    part.slot = slot;
    if (slot == nullptr) {
        log_excluded(thread);
    } else {
        if (number == 0) primary_has_entered(thread, *fork.terms.launch, *slot, team_size);
        const std::uint64_t now = part.since = ticks();
        thread.log.write(now, slot->logged_state);
        thread.clock.change(now, slot->clock_state);
    }
    keep_order();
    part.stage = PlainPart::Stage::working;
}

/// False if the call needs a Member after all.
[[gnu::always_inline]] inline bool end_plain_part(Thread& thread) noexcept {
    constexpr std::uint64_t idle = LoggedState::of_activity(Activity::closing);
    PlainPart& part = thread.plain;
    RowSlot& slot = *part.slot;
    const Instruments& instruments = thread.instruments;
    const std::uint64_t now = ticks();
    const std::uint64_t work = part.work = now - part.since;
    const std::uint64_t span = part.span = elapsed(part.fork->start, now);
    std::uint64_t mark = 0;
    if (part.fork->join_weight != 0 || work > long_call_us * instruments.microsecond ||
        (part.counting == Counting::tripwire && !(instruments.os.is_quiet(mark) && mark == part.faults_mark)))
        return false;
    slot.row->add_in_place([&](ThreadTotals & totals) __attribute__((always_inline)) {
        totals.calls += 1;
        keep_order();
        totals.ticks[Activity::work] += work;
        totals.span += totals.last_span = span;
        totals.overhead += instruments.costs.change;
        if (part.counting == Counting::tripwire) [[likely]] {
            totals.cpu_ns += instruments.os.to_ns(work);
        } else {
            (part.counting == Counting::skipped ? totals.skipped_calls : totals.lost_calls) += 1;
        }
    });
    if (part.counting == Counting::tripwire) observe_call(thread, slot, span, 0);
    thread.log.write(now, slot.logged_state | idle);
    if (part.team_size > 1) thread.log.mark_end(LoggedState::last_stretch);
    thread.clock.change(now, slot.clock_state.doing(Activity::closing));
    return true;
}

[[gnu::noinline]] void enter(const Fork& fork, std::uint32_t number, std::uint32_t team_size) noexcept {
    __builtin_prefetch(&fork.start);
    bookkeep_plainly(
        any_thread(), [&](Thread & thread) __attribute__((always_inline)) {
            const Fork::Terms& terms = fork.terms;
            // No event tells a worker when its team has ended, so it leaves that team only as it enters the next.
            if (number != 0 && thread.member != nullptr) abandon_teams(thread);
            thread.plain.stage = PlainPart::Stage::none;
            if (terms.process != thread.process || !have_row_set(thread, terms.place, number)) return;
            take_place(thread, terms.place, number);
            RowSlot* slot =
                terms.is_measured ? thread.row_slot(terms.context, terms.group, number, team_size) : nullptr;
            const bool is_plain = terms.may_be_plain && thread.member == nullptr &&
                                  (slot != nullptr ? choose_counting(thread, fork, *slot) : !terms.is_measured);
            is_plain ? begin_plain_part(thread, fork, slot, number, team_size)
                     : enter_in_full(thread, fork, slot, number, team_size);
        });
}

[[gnu::noinline]] void arrive_unless_excluded() noexcept {
    bookkeep_plainly(
        known_thread(), [](Thread & thread) __attribute__((always_inline)) {
            if (thread.plain.stage == PlainPart::Stage::working) [[likely]] {
                if (thread.plain.slot == nullptr || end_plain_part(thread)) [[likely]] {
                    thread.plain.stage = PlainPart::Stage::arrived;
                    return;
                }
                become_member(thread);
            }
            if (thread.member != nullptr && !thread.member->arrived) arrive(thread, *thread.member);
        });
}

/// this_thread, if it is at that stage in an excluded region. Its next step then touches only that field.
[[gnu::always_inline]] inline Thread* excluded_thread(PlainPart::Stage stage) noexcept {
    Thread* thread = this_thread;
    return thread != nullptr && thread->plain.slot == nullptr && thread->plain.stage == stage ? thread : nullptr;
}

}  // namespace

void enter_team(const Fork& fork, std::uint32_t number, std::uint32_t team_size) noexcept {
    // A worker that has done nothing since the same place in the same excluded region is pinned and logged already.
    Thread* thread = excluded_thread(PlainPart::Stage::arrived);
    if (thread == nullptr || fork.terms.context != thread->plain.context || fork.terms.is_measured ||
        !fork.terms.may_be_plain || number != thread->plain.number || team_size != thread->plain.team_size)
        return enter(fork, number, team_size);
    thread->plain.fork = &fork;
    keep_order();
    thread->plain.stage = PlainPart::Stage::working;
}

void arrive() noexcept {
    Thread* thread = excluded_thread(PlainPart::Stage::working);
    if (thread == nullptr) return arrive_unless_excluded();
    thread->plain.stage = PlainPart::Stage::arrived;
}

}  // namespace likwid_auto::core
