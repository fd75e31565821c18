#include "core/session/marker_totals.h"

#include <mutex>

#include "core/record/marker_file.h"
#include "core/record/row_sum.h"
#include "core/regions/scopes.h"

namespace likwid_auto::core {
namespace {

MarkerTotals totals_of(const RowSum& sum, const Process& process, std::size_t group,
                       std::span<double> events) noexcept {
    const PlannedGroup& planned = process.plan.groups[group];
    const std::size_t count = std::min<std::size_t>(events.size(), planned.event_count);
    for (std::size_t i = 0; i < count; ++i) events[i] = event_value(planned, i, sum.totals, sum.counters).value;
    return {count, static_cast<double>(sum.totals.ticks.sum()) * process.anchor.ns_per_tick() * 1e-9, sum.totals.calls};
}

bool is_inside_marker(const Context& context) noexcept {
    const Context* outer = context.parent;
    while (outer != nullptr && outer->site->kind != RegionKind::marker) outer = outer->parent;
    return outer != nullptr;
}

/// Calls `visit(process, row_set)` for the rows of every thread, live or ended.
template <typename Visit>
void for_each_row_set(Visit visit) noexcept {
    bookkeep([&] {
        Process* process = running_process();
        if (process == nullptr) return;
        const std::lock_guard lock(process->threads_mutex);
        for (const RowSet* rows = process->row_sets.latest(); rows != nullptr; rows = rows->made_before)
            visit(*process, *rows);
    });
}

}  // namespace

MarkerTotals read_marker(std::string_view text, std::span<double> events) noexcept {
    MarkerTotals result;
    with_known_thread([&](Thread& thread) {
        const Tag* tag = find_tag(thread, RegionKind::marker, text);
        if (tag == nullptr) return;
        const std::uint8_t group = thread.process->marker_group;
        RowSum sum;
        for (const RowSlot* slot = tag->slots; slot != nullptr; slot = slot->next_of_tag) {
            if (slot->group == group) sum.add(RowSum::of(*slot->row));
        }
        result = totals_of(sum, *thread.process, group, events);
    });
    return result;
}

MarkerTotals read_thread_markers(std::size_t group, std::uint32_t thread, std::span<double> events) noexcept {
    RowSum sum;
    for_each_row_set([&](const Process&, const RowSet& rows) {
        if (rows.number != thread) return;
        for (const Tag* tag = rows.latest_tag; tag != nullptr; tag = tag->added_before) {
            if (tag->kind != RegionKind::marker) continue;
            for (const RowSlot* slot = tag->slots; slot != nullptr; slot = slot->next_of_tag) {
                if (slot->group == group && !is_inside_marker(*slot->context)) sum.add(RowSum::of(*slot->row));
            }
        }
    });
    return sum.totals.calls == 0 ? MarkerTotals{} : totals_of(sum, *running_process(), group, events);
}

MarkerTotals read_last_marker_call(std::size_t group, std::uint32_t thread, std::span<double> events) noexcept {
    MarkerTotals result;
    for_each_row_set([&](const Process& process, const RowSet& rows) {
        const ThreadRow* row = rows.last_marker;
        if (result.calls != 0 || rows.number != thread || row == nullptr || row->key.group != group) return;
        if (const RowSum call = RowSum::of_last_call(*row); call.totals.calls == 1)
            result = totals_of(call, process, group, events);
    });
    return result;
}

bool is_tag_of_marker(std::string_view text) noexcept {
    bool found = false;
    for_each_row_set([&](const Process&, const RowSet& rows) {
        for (const Tag* tag = rows.latest_tag; tag != nullptr && !found; tag = tag->added_before)
            found = tag->kind == RegionKind::marker && marker_file_tag(tag->site->text).view() == text;
    });
    return found;
}

}  // namespace likwid_auto::core
