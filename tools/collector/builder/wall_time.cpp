#include "tools/collector/builder/wall_time.h"

#include <algorithm>
#include <map>

#include "tools/collector/builder/mpi_builder.h"

namespace likwid_auto::collector {

using core::Concurrency;

std::optional<profile::Concurrency> build_concurrency(const ProcessCopy& process, const RunFacts& run) {
    if (!process.concurrency) return std::nullopt;
    const Concurrency::Cells& cells = *process.concurrency;
    const auto by_other_threads = [&](std::size_t first) {
        std::vector<double> times;
        for (std::size_t others = 0; others <= Concurrency::most_others; ++others)
            times.push_back(run.seconds(cells[first + others]));
        while (times.size() > 1 && times.back() == 0) times.pop_back();
        return times;
    };
    profile::Concurrency times;
    times.teams_s = run.seconds(cells[Concurrency::team_cell]);
    for (std::size_t step = 0; step <= Concurrency::lock_steps; ++step) {
        const double seconds = run.seconds(cells[Concurrency::lock_cells + step]);
        const double waiting = static_cast<double>(step) / Concurrency::lock_steps;
        times.lock_s += seconds * waiting;
        times.beside_lock_s += seconds * (1 - waiting);
    }
    times.with_main = by_other_threads(Concurrency::cells_with_main);
    times.without_main = by_other_threads(Concurrency::cells_without_main);
    // The first thread or region starts the measuring, so until then the main thread was alone.
    times.profiler_s = std::min(run.seconds(process.start_up), times.with_main[0]);
    times.with_main[0] += run.before_measuring_s - times.profiler_s;
    return times;
}

std::vector<profile::Gap> build_gaps(const RecordCopy& record, const RunFacts& run) {
    std::map<std::pair<std::uint32_t, std::uint32_t>, profile::Gap> by_ends;
    const auto add = [&](std::uint32_t after, std::uint32_t before, std::uint64_t calls, double time_s) {
        profile::Gap& gap = by_ends[{after, before}];
        if (after != 0) gap.after = static_cast<int>(after);
        if (before != 0) gap.before = static_cast<int>(before);
        gap.calls += calls;
        gap.time_s += std::max(0.0, time_s);
    };
    std::uint64_t mpi_in_last_gap = main_thread_mpi_ticks(record);
    for (const ConstructRowCopy& row : record.construct_rows) {
        const core::ConstructEntry& entry = record.constructs[row.construct - 1].entry;
        if (entry.kind != core::ConstructKind::gap || row.calls == 0) continue;
        // The first gap was timed from the moment at which we began to start.
        const double shift_s = entry.after == 0 ? run.before_measuring_s - run.seconds(record.process.start_up) : 0;
        add(entry.after, entry.context, row.calls, run.seconds(row.time) - run.seconds(row.wait) + shift_s);
        mpi_in_last_gap = core::elapsed(row.wait, mpi_in_last_gap);
    }
    const bool team_is_open =
        std::ranges::any_of(record.thread_rows, [](const auto& row) { return row.open && row.key.team_size > 1; });
    if (record.process.last_team != 0 && !team_is_open)
        add(record.process.last_team, 0, 1, run.seconds(record.process.since_last_team) - run.seconds(mpi_in_last_gap));

    std::vector<profile::Gap> gaps;
    gaps.reserve(by_ends.size());
    for (const auto& [ends, gap] : by_ends) gaps.push_back(gap);
    return gaps;
}

}  // namespace likwid_auto::collector
