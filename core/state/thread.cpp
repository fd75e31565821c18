#include "core/state/thread.h"

namespace likwid_auto::core {

const Meter* Thread::pmu_holder() const noexcept {
    if (instruments.competing_groups == 0) return nullptr;
    for (const Scope* scope = innermost; scope != nullptr; scope = scope->outer) {
        if (scope->meter != nullptr && (instruments.competing_groups >> scope->meter->group() & 1) != 0)
            return scope->meter;
    }
    return nullptr;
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
    return slot;
}

SocketMeter* Thread::socket_meter(const Context* of, std::uint8_t group) noexcept {
    if (process->sockets.count(group) == 0) return nullptr;
    const Key key{word(of), group};
    if (SocketMeter* known = row_set->socket_meters.find(key)) return known;
    return row_set->socket_meters.insert(key, SocketMeter::make(process->sockets, process->record, of->number, group));
}

}  // namespace likwid_auto::core
