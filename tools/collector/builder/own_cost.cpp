#include "tools/collector/builder/own_cost.h"

#include <algorithm>
#include <map>

namespace likwid_auto::collector {
namespace {

// What the steps that keep no account of their own cost, as multiples of core::Costs::change. They follow from
// instruction counts.
constexpr double changes_per_launch = 2;
constexpr double changes_per_pthread_wait = 6;
constexpr double changes_per_mpi_call = 2;
constexpr double changes_per_untimed_mpi_call = 1.2;

/// The ticks that the thread with most of them has spent on regions and MPI calls.
double busiest_threads_ticks(const RecordCopy& record) {
    const auto change = static_cast<double>(record.process.change_cost);
    std::map<std::uint32_t, double> ticks;  // By MpiRowKey::thread.
    for (const auto& row : record.thread_rows)
        ticks[2 * row.key.thread + row.key.by_creation] += static_cast<double>(row.totals.overhead);
    for (const auto& row : record.launch_rows)
        ticks[0] += static_cast<double>(row.totals.calls) * changes_per_launch * change;
    for (const MpiRowCopy& row : record.mpi.rows) {
        ticks[row.key.thread] += static_cast<double>(row.calls) * change *
                                 (row.key.is_estimate != 0 ? changes_per_untimed_mpi_call : changes_per_mpi_call);
    }
    return ticks.empty() ? 0 : std::ranges::max_element(ticks, {}, [](const auto& one) { return one.second; })->second;
}

/// Our part of a launch reaches each member through one more cache line. What that costs depends on how far apart the
/// CPUs are, and so does the time in which a spinning team forks and joins. A longer time than that is spent on waking.
double handover_s(const profile::Profile& profile) {
    constexpr double our_share = 0.25;
    constexpr double longest_spinning_s = 2e-6;
    double seconds = 0;
    for (const profile::Region& region : profile.regions) {
        if (region.outermost_s <= 0 || region.wall_s <= 0) continue;
        const double spinning_s =
            std::min(region.fork_s + region.join_s, static_cast<double>(region.calls) * longest_spinning_s);
        seconds += our_share * spinning_s * std::min(1.0, region.outermost_s / region.wall_s);
    }
    return seconds;
}

double pthread_wait_ticks(const RecordCopy& record) {
    double waits = 0;
    for (const ConstructRowCopy& row : record.construct_rows) {
        const core::ConstructKind kind = record.constructs[row.construct - 1].entry.kind;
        if (core::construct_kinds[kind].reported_as == core::ConstructKind::mutex)
            waits += static_cast<double>(row.calls);
    }
    return waits * changes_per_pthread_wait * static_cast<double>(record.process.change_cost);
}

double context_switches(const profile::Profile& profile) {
    double switches = 0;
    for (const profile::Region& region : profile.regions) {
        if (region.site.kind != core::RegionKind::program || region.group != 0) continue;
        for (const profile::ThreadRow& row : region.threads) switches += row.context_switches.value_or(0);
    }
    return switches;
}

double cpu_time_s(const profile::Profile& profile) {
    if (profile.usage) return profile.usage->cpu_s;
    double cpu_s = 0;
    for (const profile::HistoryStep& step : profile.history.value_or(profile::History()).steps)
        cpu_s += step.cpu_s.value_or(0);
    return cpu_s;
}

double sample_count(const profile::Profile& profile) {
    if (!profile.samples) return 0;
    std::uint64_t samples = profile.samples->unplaced.samples;
    for (const profile::SampleRow& row : profile.samples->rows) samples += row.weight.samples;
    return static_cast<double>(samples);
}

}  // namespace

profile::OwnCost estimate_own_cost(const RecordCopy& record, const profile::Profile& profile, const RunFacts& run,
                                   const CollectorFacts& collector) {
    if (run.wall_s <= 0) return {};
    // What is spread over the threads holds the run up by its share of the CPUs that were busy.
    const double busy_cpus = std::max(1.0, cpu_time_s(profile) / run.wall_s);
    const double spread_ticks = pthread_wait_ticks(record) + static_cast<double>(record.process.thread_cost);
    // A team waits for whichever thread the collector has displaced. Other threads go on.
    const double in_teams = profile.concurrency ? std::min(1.0, profile.concurrency->teams_s / run.wall_s) : 0;
    const double held_up = in_teams + (1 - in_teams) / busy_cpus;
    const double other_s = profile.usage ? profile.usage->other_load_s.value_or(0) : 0;
    const double free_cpus =
        static_cast<double>(collector.cpus) - (cpu_time_s(profile) + std::max(collector.cpu_s, other_s)) / run.wall_s;

    profile::OwnCost cost;
    cost.start_and_exit_s = run.seconds(record.process.start_up) + collector.exit_s;
    const double call_ticks = busiest_threads_ticks(record) + spread_ticks / busy_cpus;
    cost.calls_s = std::min(run.wall_s, call_ticks * run.seconds_per_tick + handover_s(profile));
    cost.kernel_s =
        (sample_count(profile) * collector.interrupt_s + context_switches(profile) * collector.switch_s) / busy_cpus;
    cost.collector_s = collector.cpu_s * held_up * std::clamp(1 - free_cpus, 0.0, 1.0);
    return cost;
}

}  // namespace likwid_auto::collector
