#include "core/regions/stretches.h"

#include "core/base/atomic_max.h"

namespace likwid_auto::core {
namespace {

/// Telling the primary thread costs a cache miss. So threads do it for every long stretch, and for 1 in 32 others.
constexpr std::uint64_t long_stretch_us = 20;
constexpr std::uint64_t one_in = 32;

bool is_drawn(const Member& member) noexcept { return mix(member.launch_index, member.stretch.number) % one_in == 0; }

bool is_long(const Thread& thread, std::uint64_t busy) noexcept {
    return busy > long_stretch_us * thread.process->ticks_per_microsecond;
}

Member* member_at_barrier(const Thread& thread) noexcept {
    Member* member = thread.member;
    return member != nullptr && member->slot != nullptr && !member->arrived ? member : nullptr;
}

std::uint64_t wait_so_far(const Member& member) noexcept {
    return member.meter.totals().ticks[Activity::barrier] - member.stretch.earlier_wait;
}

/// Two places are enough: the next write to this one comes after the next barrier, which its readers must reach first.
std::size_t turn(const Member& member) noexcept { return member.stretch.number & 1; }

void report_busy_time(const Thread& thread, Member& member) noexcept {
    const std::uint64_t busy = member.stretch.busy =
        elapsed(member.stretch.start + wait_so_far(member), member.meter.mark());
    if (member.number == 0 || !(is_long(thread, busy) || is_drawn(member))) return;
    fetch_max(member.launch->longest_busy[turn(member)], busy, 0);
}

/// For how much longer than the primary thread the busiest one was busy, weighted for the passes that did not tell.
std::uint64_t take_excess(const Thread& thread, const Member& primary) noexcept {
    std::atomic<std::uint64_t>& place = primary.launch->longest_busy[turn(primary)];
    const std::uint64_t longest = place.load(std::memory_order_relaxed);
    if (longest == 0) return 0;
    place.store(0, std::memory_order_relaxed);
    return elapsed(primary.stretch.busy, longest) * (is_long(thread, longest) ? 1 : one_in);
}

void begin_stretch(Member& member, std::uint64_t number) noexcept {
    member.stretch = {number, member.meter.mark(), member.meter.totals().ticks[Activity::barrier]};
}

void name_stretch(Thread& thread, const Member& primary, const void* barrier) noexcept {
    ConstructPlace place = primary.stretch.place;
    if (place.anchor == Anchor::none) place = {.address = barrier, .anchor = Anchor::end};
    const ConstructSlot* slot = thread.construct_slot(place, *primary.scope.context);
    const Construct* construct = slot == nullptr ? nullptr : slot->construct;
    // A write would take the cache line from the team, so it is left out where a loop repeats its barriers.
    std::atomic<const Construct*>& shared = primary.launch->stretches[turn(primary)];
    if (shared.load(std::memory_order_relaxed) != construct) shared.store(construct, std::memory_order_release);
}

void record_stretch(Thread& thread, Member& member) noexcept {
    const Construct* construct = member.launch->stretches[turn(member)].load(std::memory_order_acquire);
    // After a cancellation the primary thread may not have come to this barrier.
    const bool agreed = construct != nullptr && construct->context == member.scope.context;
    const std::uint64_t excess = member.number == 0 ? take_excess(thread, member) : 0;
    if (ConstructRow* row = agreed ? thread.stretch_row(*construct, member.number, member.team_size) : nullptr) {
        row->calls.add(1);
        row->time.add(elapsed(member.stretch.start, member.meter.mark()));
        row->wait.add(wait_so_far(member));
        row->excess.add(excess);
        if (member.team_size > 1) thread.log.mark_end(construct->number);
        if (member.team_size > 1 && member.number == 0) thread.clock.count_pass();
    }
    begin_stretch(member, member.stretch.number + 1);
}

}  // namespace

void begin_construct(const ConstructPlace& place) noexcept {
    const Thread* thread = known_thread();
    Member* member = thread == nullptr ? nullptr : member_at_barrier(*thread);
    if (member == nullptr || member->number != 0) return;
    ConstructPlace& held = member->stretch.place;
    if (held.anchor == Anchor::none) {
        held = place;
    } else if (held.kind != place.kind || held.schedule != place.schedule) {  // As after `nowait`.
        held.kind = ConstructKind::stretch;
        held.schedule = Schedule::unknown;
    }
}

Activity begin_barrier(const void* caller) noexcept {
    Activity before = Activity::work;
    with_known_thread([&](Thread& thread) {
        before = switch_activity(thread, Activity::barrier);
        Member* member = member_at_barrier(thread);
        if (member == nullptr) return;
        report_busy_time(thread, *member);
        if (member->number == 0) name_stretch(thread, *member, caller);
    });
    return before;
}

void end_barrier(Activity next) noexcept {
    with_known_thread([&](Thread& thread) {
        switch_activity(thread, next);
        if (Member* member = member_at_barrier(thread)) record_stretch(thread, *member);
    });
}

void begin_first_stretch(Member& member) noexcept { begin_stretch(member, 0); }

void end_last_stretch(const Thread& thread, Member& member) noexcept { report_busy_time(thread, member); }

void record_last_stretch(Thread& thread, Member& primary) noexcept {
    ConstructPlace place = primary.stretch.place;
    place.ends_region = true;
    const std::uint64_t excess = take_excess(thread, primary);
    const ConstructSlot* slot = thread.construct_slot(place, *primary.scope.context);
    ConstructRow* row = slot == nullptr ? nullptr : thread.stretch_row(*slot->construct, 0, primary.team_size);
    if (row == nullptr) return;
    row->calls.add(1);
    row->excess.add(excess);
}

}  // namespace likwid_auto::core
