#include "tools/collector/builder/time_builder.h"

#include "tools/collector/builder/wall_time.h"
#include "tools/collector/input/machine_probes.h"

namespace likwid_auto::collector {
namespace {

profile::HistoryStep step_between(const HistoryReading& before, const HistoryReading& after, std::uint64_t start_up,
                                  RunFacts run) {
    const auto seconds = [&](std::uint64_t from, std::uint64_t to) { return run.seconds(core::elapsed(from, to)); };
    ProcessCopy process;
    core::Concurrency::Cells& cells = process.concurrency.emplace();
    for (std::size_t i = 0; i < cells.size(); ++i) cells[i] = core::elapsed(before.cells[i], after.cells[i]);
    process.start_up = core::elapsed(before.ticks, std::min(start_up, after.ticks));
    if (before.age_ns != 0) run.before_measuring_s = 0;

    profile::HistoryStep step;
    step.end_s = std::min(static_cast<double>(after.age_ns) * 1e-9, run.wall_s);
    if (before.cpu_ns && after.cpu_ns)
        step.cpu_s = static_cast<double>(core::elapsed(*before.cpu_ns, *after.cpu_ns)) * 1e-9;
    if (after.resident_bytes) step.resident_bytes = static_cast<double>(*after.resident_bytes);
    step.times = *build_concurrency(process, run);
    for (const auto& category : core::categories)
        step.team_s[category.id] = seconds(before.team[category.id], after.team[category.id]);
    step.passes = core::elapsed(before.passes, after.passes);
    step.main_mpi_s = seconds(before.main_mpi, after.main_mpi);
    step.other_mpi_s = seconds(before.other_mpi, after.other_mpi);
    return step;
}

/// A collective without data may return at once, unless it is a barrier.
std::vector<profile::Trace::Meeting> meetings_of(const MpiCopy& mpi, const RunFacts& run) {
    constexpr std::size_t most_meetings = 1024;
    std::vector<bool> makes_all_wait(mpi.channels.size() + 1);
    for (const MpiRowCopy& row : mpi.rows) {
        const core::MpiFunction& function = core::mpi_functions[row.key.function];
        if (function.role == core::MpiRole::all_wait &&
            (function.data == core::MpiData::barrier || (function.data == core::MpiData::allreduce && row.bytes != 0)))
            makes_all_wait[row.key.channel] = true;
    }
    std::vector<profile::Trace::Meeting> meetings;
    for (std::size_t i = 0; i < mpi.channels.size() && meetings.size() < most_meetings; ++i) {
        const MpiChannelCopy& channel = mpi.channels[i];
        if (!makes_all_wait[i + 1] || channel.members != mpi.size || channel.overlapped) continue;
        for (const MpiChannelCopy::Kept& kept : channel.kept) {
            if (kept.number == 0 || kept.duration > kept.end) continue;
            const double end_s = run.before_measuring_s + run.seconds(kept.end);
            meetings.push_back({channel.id >> 11, kept.number,  // JSON's numbers are exact up to 53 bits.
                                run.before_measuring_s + run.seconds(kept.end - kept.duration), end_s});
        }
    }
    return meetings;
}

}  // namespace

profile::History build_history(const Recording& recording, std::uint64_t start_up, const RunFacts& run) {
    profile::History history;
    if (recording.peak_bytes) history.peak_bytes = static_cast<double>(*recording.peak_bytes);
    HistoryReading before;
    before.cpu_ns = 0;
    for (const HistoryReading& reading : recording.history)
        history.steps.push_back(step_between(std::exchange(before, reading), reading, start_up, run));
    return history;
}

profile::Trace build_trace(const TraceTotals& totals, const RecordCopy& record,
                           const std::vector<profile::Construct>& places, const RunFacts& run) {
    profile::Trace trace;
    trace.start_s = run.before_measuring_s;
    trace.seconds_per_tick = run.seconds_per_tick;
    trace.clock_error_s = read_clock_error_s();
    trace.events = totals.events;
    trace.dropped = totals.dropped;
    for (const core::ContextEntry& context : record.contexts)
        trace.contexts.push_back(
            {context.parent, core::region_kinds[record.sites[context.site - 1].entry.kind].is_team()});
    for (const profile::Construct& place : places) {
        const bool is_traced = place.is(core::ConstructFamily::task) || place.is(core::ConstructFamily::wait);
        trace.constructs.push_back(is_traced ? place.name : "");
    }
    for (const MpiRowCopy& row : record.mpi.rows) {
        trace.mpi_places.push_back(
            {"MPI_" + std::string(core::mpi_functions[row.key.function].name()), places[row.key.construct - 1].name});
    }
    trace.meetings = meetings_of(record.mpi, run);
    return trace;
}

}  // namespace likwid_auto::collector
