// Adds up threads' rows inside the application, while their writers may be running.
#pragma once

#include <algorithm>

#include "core/record/plan.h"
#include "core/record/row.h"

namespace likwid_auto::core {

struct RowSum {
    ThreadTotals totals;
    std::array<CounterTotals, max_thread_counters> counters{};

    [[nodiscard]] static RowSum of(const ThreadRow& row) noexcept {
        RowSum copy;
        while (!row.read(copy.totals, copy.counters_of(row))) {
        }
        return copy;
    }

    /// What the row's last change added to its times and counts. It has no call if that change was none.
    [[nodiscard]] static RowSum of_last_call(const ThreadRow& row) noexcept {
        RowSum call = of(row);
        RowSum before;
        row.read_previous(before.totals, before.counters_of(row));
        for (const auto field :
             {&ThreadTotals::calls, &ThreadTotals::cpu_ns, &ThreadTotals::page_faults, &ThreadTotals::context_switches,
              &ThreadTotals::skipped_calls, &ThreadTotals::lost_calls})
            call.totals.*field -= before.totals.*field;
        for (const ActivityInfo& activity : activities)
            call.totals.ticks[activity.id] -= before.totals.ticks[activity.id];
        for (std::size_t i = 0; i < call.counters.size(); ++i) {
            call.counters[i].value -= before.counters[i].value;
            for (const auto field : {&CounterTotals::total_ns, &CounterTotals::missed_ns, &CounterTotals::unscaled_ns})
                call.counters[i].*field -= before.counters[i].*field;
        }
        return call;
    }

    void add(const RowSum& more) noexcept {
        totals.add(more.totals);
        for (std::size_t i = 0; i < counters.size(); ++i) counters[i].add(more.counters[i]);
    }

private:
    [[nodiscard]] std::span<CounterTotals> counters_of(const ThreadRow& row) noexcept {
        return {counters.data(), std::min<std::size_t>(row.key.counter_count, counters.size())};
    }
};

}  // namespace likwid_auto::core
