#include "core/regions/stretches.h"

#include "core/regions/thinning.h"

namespace likwid_auto::core {
namespace {

/// Telling the primary thread costs a cache miss. So threads do it for every long stretch, and for a share of the
/// others. Returns for how many such stretches this one stands, or 0. A call without inner barriers is drawn as its
/// join is.
std::uint64_t drawn_weight(const Member& member) noexcept {
    constexpr std::uint64_t one_in = 32;
    if (member.arrived && member.stretch.number == 0) return member.fork->join_weight;
    return mix(member.fork->index, member.stretch.number) % one_in == 0 ? one_in : 0;
}

bool is_long(const Thread& thread, std::uint64_t busy) noexcept {
    return busy > long_call_us * thread.instruments.microsecond;
}

Member* member_at_barrier(const Thread& thread) noexcept {
    Member* member = thread.member;
    return member != nullptr && member->slot != nullptr && !member->arrived ? member : nullptr;
}

std::uint64_t barrier_ticks(const Member& member) noexcept {
    return member.meter.totals().ticks[Activity::barrier] + member.unbooked[Activity::barrier];
}

std::uint64_t wait_so_far(const Member& member) noexcept {
    return elapsed(member.stretch.earlier_wait, barrier_ticks(member));
}

/// Returns the time of the change, if the thread is a member that is measured.
[[gnu::noinline]] std::uint64_t switch_at_barrier(Thread& thread, Activity next) noexcept {
    const Member* member = member_at_barrier(thread);
    Member* thinned = member != nullptr ? thinned_member(thread) : nullptr;
    if (thinned != nullptr && change_thinly_at_barrier(thread, *thinned, next))
        return thread.lap_state.watch.last_reading();
    if (!ignores_waits(thread)) switch_activity(thread, next);
    return member != nullptr ? member->meter.mark() : 0;
}

/// Two places are enough: the next write to this one comes after the next barrier, which its readers must reach first.
std::size_t turn(const Member& member) noexcept { return member.stretch.number & 1; }

/// Where the primary thread says which construct a stretch is. A write takes the cache line from the whole team. So the
/// place depends on the construct before, and a loop that repeats its barriers finds each in its place already.
std::atomic<const Construct*>& place_of_name(const Member& member) noexcept {
    auto& places = member.launch->stretches;
    return places[(2 * std::size_t{member.stretch.after} + turn(member)) % places.size()];
}

[[gnu::always_inline]] inline void report_busy_time(const Thread& thread, Member& member, std::uint64_t now) noexcept {
    const std::uint64_t busy = member.stretch.busy = elapsed(member.stretch.start + wait_so_far(member), now);
    if (member.number == 0 || !(is_long(thread, busy) || drawn_weight(member) != 0)) return;
    member.raise(member.launch->longest_busy[turn(member)], busy, *thread.process);
}

/// For how much longer than the primary thread the busiest one was busy, weighted for the passes that did not tell.
[[gnu::always_inline]] inline std::uint64_t take_excess(const Thread& thread, const Member& primary) noexcept {
    std::atomic<std::uint64_t>& place = primary.launch->longest_busy[turn(primary)];
    const std::uint64_t longest = place.load(std::memory_order_relaxed);
    if (longest == 0) return 0;
    place.store(0, std::memory_order_relaxed);
    return elapsed(primary.stretch.busy, longest) * (is_long(thread, longest) ? 1 : drawn_weight(primary));
}

void begin_stretch(Member& member, std::uint64_t number, std::uint64_t now) noexcept {
    member.stretch.number = number;
    member.stretch.start = now;
    member.stretch.earlier_wait = barrier_ticks(member);
    if (member.number == 0) member.stretch.place = {.anchor = Anchor::none};
}

[[gnu::always_inline]] inline void name_stretch(Thread& thread, const Member& primary, const void* barrier) noexcept {
    const ConstructPlace& held = primary.stretch.place;
    const ConstructSlot* slot =
        held.anchor != Anchor::none
            ? thread.construct_slot(held, *primary.scope.context)
            : thread.construct_slot({.address = barrier, .anchor = Anchor::end}, *primary.scope.context);
    const Construct* construct = slot == nullptr ? nullptr : slot->construct;
    std::atomic<const Construct*>& shared = place_of_name(primary);
    if (shared.load(std::memory_order_relaxed) != construct) shared.store(construct, std::memory_order_release);
}

[[gnu::always_inline]] inline void record_stretch(Thread& thread, Member& member, std::uint64_t now) noexcept {
    const Construct* construct = place_of_name(member).load(std::memory_order_acquire);
    // After a cancellation the primary thread may not have come to this barrier.
    const bool agreed = construct != nullptr && construct->context == member.scope.context;
    const std::uint64_t excess = member.number == 0 ? take_excess(thread, member) : 0;
    if (ConstructRow* row = agreed ? thread.stretch_row(*construct, member.number, member.team_size) : nullptr) {
        row->calls.add(1);
        row->time.add(elapsed(member.stretch.start, now));
        row->wait.add(wait_so_far(member));
        if (excess != 0) row->excess.add(excess);
        if (member.team_size > 1) thread.log.mark_end(construct->number);
        if (member.team_size > 1 && member.number == 0) thread.clock.count_pass();
    }
    member.stretch.after = construct != nullptr ? construct->number : 0;
    begin_stretch(member, member.stretch.number + 1, now);
}

}  // namespace

void begin_construct(const ConstructPlace& place) noexcept {
    const Thread* thread = known_thread();
    if (thread == nullptr) return;
    const PlainPart& part = thread->plain;
    Member* member = member_at_barrier(*thread);
    const bool is_plain = part.stage == PlainPart::Stage::working;
    if (is_plain ? part.number != 0 : member == nullptr || member->number != 0) return;
    ConstructPlace& held = is_plain ? thread->launch->first_construct : member->stretch.place;
    if (held.anchor == Anchor::none) {
        held = place;
    } else if (held.kind != place.kind || held.schedule != place.schedule) {  // As after `nowait`.
        held.kind = ConstructKind::stretch;
        held.schedule = Schedule::unknown;
    }
}

Activity begin_barrier(const void* caller) noexcept {
    Activity before = Activity::work;
    with_known_thread([&](Thread & thread) __attribute__((always_inline)) {
        before = thread.activity;
        std::uint64_t now = change_at_plain_barrier(thread, Activity::barrier);
        if (now == 0) now = switch_at_barrier(thread, Activity::barrier);
        Member* member = member_at_barrier(thread);
        if (member == nullptr) return;
        report_busy_time(thread, *member, now);
        if (member->number == 0) name_stretch(thread, *member, caller);
    });
    return before;
}

void end_barrier(Activity next) noexcept {
    with_known_thread([&](Thread & thread) __attribute__((always_inline)) {
        std::uint64_t now = next == Activity::work ? change_at_plain_barrier(thread, Activity::work) : 0;
        if (now == 0) now = switch_at_barrier(thread, next);
        if (Member* member = member_at_barrier(thread)) record_stretch(thread, *member, now);
    });
}

void begin_first_stretch(Member& member) noexcept {
    member.stretch.after = member.scope.context->number;
    begin_stretch(member, 0, member.meter.mark());
}

void end_last_stretch(const Thread& thread, Member& member) noexcept {
    report_busy_time(thread, member, member.meter.mark());
}

ConstructRow* last_stretch_row(Thread& thread, ConstructPlace place, const Context& context,
                               std::uint32_t team_size) noexcept {
    place.ends_region = true;
    const ConstructSlot* slot = thread.construct_slot(place, context);
    return slot == nullptr ? nullptr : thread.stretch_row(*slot->construct, 0, team_size);
}

void record_last_stretch(Thread& thread, Member& primary) noexcept {
    const std::uint64_t excess = take_excess(thread, primary);
    ConstructRow* row = last_stretch_row(thread, primary.stretch.place, *primary.scope.context, primary.team_size);
    if (row == nullptr) return;
    row->calls.add(1);
    row->excess.add(excess);
}

}  // namespace likwid_auto::core
