#include "core/state/thread.h"

namespace likwid_auto::core {

Thread* attached_thread() noexcept {
    Thread* thread = nullptr;
    bookkeep([&] {
        thread = known_thread();
        if (thread == nullptr) thread = attach_thread();
    });
    return thread;
}

const Meter* Thread::pmu_holder() const noexcept {
    if (instruments.competing_groups == 0) return nullptr;
    for (const Scope* scope = innermost; scope != nullptr; scope = scope->outer) {
        if (scope->meter != nullptr && (instruments.competing_groups >> scope->meter->group() & 1) != 0)
            return scope->meter;
    }
    return nullptr;
}

void Thread::take_rows(RowSet* rows) noexcept {
    tag_guesses = {};
    row_set = rows;
    const bool is_traced = rows != nullptr && rows->trace.open(*process, {rows->number, rows->by_creation,
                                                                          origin == ThreadOrigin::runtime});
    trace = is_traced ? &rows->trace : nullptr;
}

void Thread::write_trace(std::uint64_t now, TraceKind kind, const Context* of, Activity doing,
                         std::uint64_t detail) noexcept {
    // Regions that begin in a pause are not measured, and so do not come here. Its waits are left out too.
    if ((team_state & LoggedState::paused) != 0 && (kind == TraceKind::state || kind == TraceKind::lock_wait)) return;
    trace->write({now, kind, doing, of == nullptr ? 0 : of->number, std::min(detail, TraceEvent::largest_detail)});
}

RowSlot* Thread::add_row_slot(Key key, const Context* of, std::uint8_t group, std::uint32_t number,
                              std::uint32_t team_size) noexcept {
    const SignalsBlocked blocked;
    const bool by_creation = team_size == 0 && row_set->by_creation;
    const RowKey row_key{of->number, number, team_size, instruments.counter_counts[group], group, by_creation};
    auto* row = process->record.append_row<ThreadRow>(EntryType::thread_row, row_key);
    RowSlot* slot = row == nullptr ? nullptr : row_set->rows.insert(key, create<RowSlot>());
    if (slot == nullptr) {
        process->report_no_room();
        return nullptr;
    }
    slot->row = row;
    slot->context = of;
    slot->group = group;
    slot->logged_state = of->number | LoggedState::of_member(number) | (team_size > 1 ? LoggedState::in_team : 0);
    slot->clock_state =
        ClockState::at_work(team_size > 1 ? ClockPlace::team : ClockPlace::outside, std::max(team_size, 1U));
    return slot;
}

ConstructSlot* Thread::add_construct_slot(Key key, const ConstructPlace& place, const Context& of,
                                          std::span<const void* const> callers) noexcept {
    if (process->has_warned(Warning::no_room_for_constructs)) return nullptr;
    const SignalsBlocked blocked;
    const Construct* construct = process->registry.construct(key, place, of, callers);
    auto* slot = construct == nullptr ? nullptr : create<ConstructSlot>();
    if (slot == nullptr) {
        process->warn(Warning::no_room_for_constructs,
                      {"the limit of 1,000,000 constructs, or of memory or file size, is reached; loops, tasks and "
                       "locks that are new from here on get no rows of their own"});
        return nullptr;
    }
    slot->construct = construct;
    if (construct_kinds[place.kind].family != ConstructFamily::stretch) {
        slot->row = process->record.append_construct_row(construct->number, 0, 0);
        if (slot->row == nullptr) slot->row = create<ConstructRow>();  // The record is full, so nobody reads it.
        if (slot->row == nullptr) return nullptr;
    }
    return row_set->constructs.insert(key, slot);
}

ConstructRow* Thread::add_stretch_row(Key key, const Construct& stretch, std::uint32_t number,
                                      std::uint32_t team_size) noexcept {
    return row_set->stretch_rows.insert(key, process->record.append_construct_row(stretch.number, number, team_size));
}

SocketMeter* Thread::socket_meter(const Context* of, std::uint8_t group) noexcept {
    if (process->sockets.count(group) == 0) return nullptr;
    const Key key{word(of), group};
    if (SocketMeter* known = row_set->socket_meters.find(key)) return known;
    return row_set->socket_meters.insert(key, SocketMeter::make(process->sockets, process->record, of->number, group));
}

}  // namespace likwid_auto::core
