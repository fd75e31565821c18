#include "tools/report/analysis/history.h"

#include <numeric>

#include "tools/report/analysis/accounting.h"
#include "tools/report/analysis/outside_teams.h"

namespace likwid_auto::report {
namespace {

/// Each step's time with a team. The record learns that a team counts only when its first thread enters it, so a
/// reading during a launch takes that for serial code, and the next step then has more time than it is long.
std::vector<double> team_times(std::span<const profile::HistoryStep> steps) {
    std::vector<double> teams_s(steps.size());
    double carried_s = 0;
    for (std::size_t i = steps.size(); i-- > 0;) {
        const profile::Concurrency& times = steps[i].times;
        const double main_s = sum_from(times.with_main, 0);
        const double all_s = times.profiler_s + times.teams_s + times.lock_s + times.beside_lock_s + main_s +
                             sum_from(times.without_main, 0);
        const double excess_s =
            std::clamp(all_s - (steps[i].end_s - (i == 0 ? 0 : steps[i - 1].end_s)), 0.0, std::max(0.0, times.teams_s));
        const double taken_s = std::min(carried_s, main_s);
        teams_s[i] = times.teams_s - excess_s + taken_s;
        carried_s += excess_s - taken_s;
    }
    return teams_s;
}

/// Adds the teams' times, with all their idle time as imbalance.
void add_teams(Accounting& sum, const profile::HistoryStep& step, double teams_s, double fit) {
    const double busy_s = step.team_s.sum();
    if (busy_s > 0) sum.parallel_s.add(step.team_s, std::min(fit, teams_s / busy_s));
    sum.parallel_s[Category::imbalance] += std::max(0.0, teams_s - sum.parallel_s.sum());
}

/// The runtime's share of the idle time is known only for the whole run. Each launch or barrier gets the same amount,
/// as far as its step has idle time.
void share_out_runtime(std::vector<Accounting>& sums, std::span<const profile::HistoryStep> steps, double runtime_s) {
    constexpr double least_passes = 1e-3;  // The end of a pass may lie in a step in which none began.
    const auto passes = [&](std::size_t i) { return std::max(least_passes, static_cast<double>(steps[i].passes)); };
    std::vector<std::size_t> order(sums.size());
    std::iota(order.begin(), order.end(), std::size_t{0});
    std::ranges::sort(order, {}, [&](std::size_t i) { return sums[i].parallel_s[Category::imbalance] / passes(i); });
    double passes_left = 0;
    for (const std::size_t i : order) passes_left += passes(i);
    for (const std::size_t i : order) {
        double& idle_s = sums[i].parallel_s[Category::imbalance];
        sums[i].runtime_s = std::min(idle_s, runtime_s * passes(i) / std::max(passes(i), passes_left));
        idle_s -= sums[i].runtime_s;
        runtime_s -= sums[i].runtime_s;
        passes_left -= passes(i);
    }
}

/// The kernel books a running thread's CPU time late, so what a step cannot have used belongs to the one before.
void add_busy_cpus(std::vector<Step>& history, const profile::Profile& stored, const Accounting& whole) {
    const auto allowed = static_cast<double>(stored.machine.cpus.size());
    const double most_cpus = allowed > 0 && whole.busy_cpus <= allowed ? allowed : INFINITY;
    double excess_s = 0;
    for (std::size_t i = history.size(); i-- > 0;) {
        const double length_s = history[i].end_s - (i == 0 ? 0 : history[i - 1].end_s);
        const std::optional<double> cpu_s = stored.history->steps[i].cpu_s;
        if (!cpu_s || length_s <= 0) continue;
        history[i].busy_cpus = std::min(most_cpus, (*cpu_s + excess_s) / length_s);
        excess_s = std::max(0.0, *cpu_s + excess_s - *history[i].busy_cpus * length_s);
    }
}

/// Each of the job's steps gets its share of the rank's steps that overlap it.
void add_rank(std::vector<Step>& job, const std::vector<Step>& rank, double weight) {
    auto own = rank.begin();
    double own_start_s = 0;
    double start_s = 0;
    for (Step& step : job) {
        for (; own != rank.end(); own_start_s = own++->end_s) {
            const double shared_s = std::min(step.end_s, own->end_s) - std::max(start_s, own_start_s);
            if (shared_s > 0) {
                for (std::size_t i = 0; i < step.parts_s.size(); ++i)
                    step.parts_s[i] += weight * own->parts_s[i] * shared_s / (own->end_s - own_start_s);
                const double share = shared_s / (step.end_s - start_s);
                profile::add_known(step.busy_cpus,
                                   own->busy_cpus ? std::optional(*own->busy_cpus * share) : std::nullopt);
                step.resident_bytes = std::max(step.resident_bytes, own->resident_bytes);
            }
            if (own->end_s > step.end_s) break;
        }
        start_s = step.end_s;
    }
}

}  // namespace

std::vector<Step> history_of(const profile::Profile& stored, const Accounting& whole) {
    if (!stored.history || stored.history->steps.empty() || !stored.concurrency) return {};
    const std::vector<profile::HistoryStep>& steps = stored.history->steps;
    const Sleepers sleepers = find_sleepers(stored);
    const double beside_main_s = sleepers.beside_main_s(*stored.concurrency);
    const double busy_share = beside_main_s > 0 ? sleepers.others_busy_s / beside_main_s : 0;

    const std::vector<double> teams_s = team_times(steps);
    std::vector<Step> history;
    std::vector<Accounting> sums;
    for (const profile::HistoryStep& step : steps) {
        const double start_s = history.empty() ? 0 : history.back().end_s;
        const double end_s = &step == &steps.back() ? whole.wall_s : std::min(step.end_s, whole.wall_s);
        history.push_back({end_s, {}, std::nullopt, step.resident_bytes});
        Accounting& sum = sums.emplace_back();
        sum.wall_s = end_s - start_s;
        sum.profiler_s = step.times.profiler_s;
        add_teams(sum, step, teams_s[sums.size() - 1], whole.teams_fit);
        add_pthreads(sum, step.times,
                     {sleepers.others, sleepers.main, busy_share * sleepers.beside_main_s(step.times)});
        sum.parallel_s[Category::work] += sum.pthread_s;
        add_mpi_outside_teams(sum, step.times, step.main_mpi_s, step.other_mpi_s);
        add_serial(sum);
    }
    share_out_runtime(sums, steps, whole.runtime_s);
    for (std::size_t i = 0; i < history.size(); ++i) history[i].parts_s = parts_of(sums[i]);
    add_busy_cpus(history, stored, whole);
    return history;
}

std::vector<Step> merged_history(const Report& report) {
    if (!report.accounting) return {};
    if (!report.job) return report.sources[report.accounting->process].history;
    const std::vector<Rank>& ranks = report.job->ranks;
    const auto source_of = [&](const Rank& rank) -> const Source& { return report.sources[rank.process]; };
    if (std::ranges::any_of(ranks, [&](const Rank& rank) { return source_of(rank).history.empty(); })) return {};
    const Rank& longest =
        *std::ranges::max_element(ranks, {}, [&](const Rank& rank) { return source_of(rank).process.wall_s; });
    std::vector<Step> job;
    for (const Step& step : source_of(longest).history) job.push_back({step.end_s, {}, 0.0, std::nullopt});
    for (const Rank& rank : ranks) add_rank(job, source_of(rank).history, 1 / static_cast<double>(ranks.size()));
    return job;
}

}  // namespace likwid_auto::report
