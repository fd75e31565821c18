#include "tools/report/analysis/accounting.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "tools/report/analysis/outside_teams.h"
#include "tools/report/analysis/threads.h"

namespace likwid_auto::report {
namespace {

/// A parallel region, and its time with two or more threads inside no other such team.
struct Outermost {
    const profile::Region* region;
    double wall_s;
};

/// A profile of the first release does not have that time, so the regions' rows and nesting stand in for it.
bool looks_outermost(const profile::Region& region, const std::map<int, const profile::Region*>& contexts) {
    if (region.recursive || (region.threads.size() < 2 && !region.open)) return false;
    for (const profile::Region* inner = &region; inner->in_team;) {
        const auto outer = inner->parent ? contexts.find(*inner->parent) : contexts.end();
        if (outer == contexts.end()) return false;
        inner = outer->second;
        if (inner->site.traits().is_team() && inner->threads.size() != 1) return false;
    }
    return true;
}

std::vector<Outermost> outermost_teams(const profile::Profile& stored) {
    std::map<int, const profile::Region*> contexts;
    for (const auto& region : stored.regions) contexts.emplace(region.context, &region);
    std::vector<Outermost> teams;
    for (const auto& region : stored.regions) {
        if (!region.site.traits().is_team()) continue;
        if (stored.concurrency ? region.outermost_s > 0 : looks_outermost(region, contexts))
            teams.push_back({&region, stored.concurrency ? region.outermost_s : region.wall_s});
    }
    return teams;
}

/// Adds a parallel region's times, scaled so that they add up to `wall_s`. If calls ran concurrently, their summed time
/// is more than the region's wall time.
void add_team(Accounting& sum, const profile::Times& team, double wall_s) {
    core::PerCategory<double> parts = team.shown_team_s();
    // The calls by one thread are serial code. They have only work and the runtime's time.
    const double work_s = parts[Category::work] + team.fork_s;
    const double solo_share = work_s > 0 ? std::min(1.0, team.solo_s / work_s) : 0;
    parts[Category::work] *= 1 - solo_share;
    const double runtime_s = team.runtime_s() - team.fork_s * solo_share;
    const double total_s = parts.sum() + runtime_s;
    if (total_s <= 0) {
        sum.parallel_s[Category::work] += wall_s;
        return;
    }
    sum.parallel_s.add(parts, wall_s / total_s);
    sum.runtime_s += runtime_s * wall_s / total_s;
}

/// For a profile without concurrency: the time that pthreads worked outside parallel regions, as if none overlapped.
double summed_pthread_s(const profile::Profile& stored, const std::vector<Outermost>& teams) {
    std::map<int, double> by_context;
    for (const profile::Region* region : thread_regions(stored)) {
        double total_s = 0;
        for (const auto& row : region->threads) total_s += teams.empty() ? row.work_s() : busy_s(row);
        by_context.emplace(region->context, std::min(region->wall_s, total_s));
    }
    for (const auto& [region, wall_s] : teams) {
        const auto thread = region->parent ? by_context.find(*region->parent) : by_context.end();
        if (thread != by_context.end()) thread->second -= wall_s;
    }
    double total_s = 0;
    for (const auto& [context, seconds] : by_context) total_s += std::max(0.0, seconds);
    return total_s;
}

/// `work_s` is each thread number's work in teams.
void add_ratios(Accounting& sum, std::map<int, double> work_s) {
    work_s[0] += sum.serial_s;
    double useful_s = 0;
    double longest_s = 0;
    for (const auto& [thread, seconds] : work_s) {
        useful_s += seconds;
        longest_s = std::max(longest_s, seconds);
    }
    const double balanced_s = sum.parallel_s[Category::work] - sum.pthread_s - sum.open_s +
                              sum.parallel_s.sum(Category::lock) - sum.serial_mpi_s;
    if (sum.team > 1 && balanced_s > 0)
        sum.load_balance = balanced_s / (balanced_s + sum.parallel_s[Category::imbalance]);
    if (sum.team == 1) sum.load_balance = 1;
    // Leave the other ratios unknown if calls went unmeasured, or if pthreads did much of the work, since we do not
    // know how many threads were busy then.
    const double own_s = sum.wall_s - sum.profiler_s;
    if (sum.unmeasured || sum.pthread_s > 0.05 * sum.wall_s || own_s <= 0) return;
    sum.threads_useful_s = useful_s;
    sum.longest_useful_s = longest_s;
    if (sum.team == 0) return;
    sum.parallel_efficiency = std::min(1.0, useful_s / (static_cast<double>(sum.team) * own_s));
    if (sum.serial_s > 0) sum.speedup_limit = useful_s / sum.serial_s;
}

/// The main thread's blocked time, less all that it could have spent in a team, in MPI or waiting for another thread.
double asleep_s(const profile::Profile& stored, const std::vector<Outermost>& teams) {
    const ThreadRow* main = main_thread(stored);
    if (main == nullptr || !stored.concurrency) return 0;
    double in_teams_s = 0;
    for (const auto& [region, wall_s] : teams)
        in_teams_s += std::max(0.0, wall_s - (region->threads.empty() ? 0 : region->threads.front().cpu_s.value_or(0)));
    const double for_others_s =
        std::min(in_teams_s, stored.concurrency->teams_s) + sum_from(stored.concurrency->without_main, 1);
    return std::max(0.0, blocked_s(*main).value_or(0) - for_others_s - (stored.mpi ? stored.mpi->main_thread_s : 0));
}

}  // namespace

Accounting account(const profile::Profile& stored, std::size_t process) {
    Accounting sum;
    sum.process = process;
    sum.wall_s = stored.process.wall_s;
    sum.unmeasured = stored.process.partial;
    for (const auto& region : stored.regions) {
        if (!region.site.traits().is_team()) continue;
        sum.unmeasured = sum.unmeasured || region.open;
        if (!region.in_team) sum.team = std::max<std::size_t>(sum.team, 1);
        if (!region.in_team) sum.open_s += region.open_s;
    }

    const std::vector<Outermost> teams = outermost_teams(stored);
    double finished_s = 0;
    for (const Outermost& team : teams) finished_s += team.wall_s;
    // Teams that different threads started can overlap, so they are scaled down to the time during which any ran.
    const double teams_s = stored.concurrency ? stored.concurrency->teams_s : std::min(finished_s, sum.wall_s);
    const double fit = finished_s > teams_s ? teams_s / finished_s : 1;
    sum.teams_fit = fit;
    std::map<int, double> work_s;
    for (const auto& [region, wall_s] : teams) {
        sum.team = std::max(sum.team, region->threads.size());
        add_team(sum, *region, wall_s * fit);
        for (const auto& row : region->threads)
            work_s[row.thread] += std::max(0.0, row.work_s() - (row.thread == 0 ? region->solo_s : 0));
    }
    sum.open_s = std::min(sum.open_s, teams_s - finished_s * fit);

    if (stored.concurrency) {
        sum.profiler_s = stored.concurrency->profiler_s;
        // An open thread has no row, so nothing says whether it worked beside the main thread or slept.
        sum.unmeasured = sum.unmeasured || std::ranges::any_of(thread_regions(stored), &profile::Region::open);
        add_pthreads(sum, *stored.concurrency, find_sleepers(stored));
    } else {
        sum.pthread_s = std::min(sum.wall_s - teams_s, summed_pthread_s(stored, teams));
        sum.parallel_s[Category::blocked] = NAN;
    }
    sum.parallel_s[Category::work] += sum.pthread_s + sum.open_s;
    if (stored.mpi) {
        add_mpi_outside_teams(sum, stored.concurrency.value_or(profile::Concurrency()), stored.mpi->main_thread_s,
                              stored.mpi->other_threads_s);
        sum.rank_mpi_s = std::min(sum.wall_s, sum.serial_mpi_s + stored.mpi->teams_s);
    }
    add_serial(sum);
    sum.asleep_s = std::min(sum.serial_s, asleep_s(stored, teams));
    if (const auto cpu_s = process_cpu_s(stored); cpu_s && std::isfinite(*cpu_s / sum.wall_s))
        sum.busy_cpus = *cpu_s / sum.wall_s;
    add_ratios(sum, std::move(work_s));
    // Teams that run side by side have more threads than the largest of them, and how many is not known.
    if (finished_s - teams_s > 0.05 * sum.wall_s) sum.parallel_efficiency = sum.threads_useful_s = std::nullopt;
    return sum;
}

Accounting account_team(const profile::Times& team) {
    Accounting sum;
    sum.wall_s = team.wall_s;
    sum.serial_s = std::min(team.solo_s, team.wall_s);
    add_team(sum, team, team.wall_s - sum.serial_s);
    return sum;
}

Parts parts_of(const Accounting& run) {
    Parts parts{};
    std::ranges::transform(slices_of(run), parts.begin(), &Slice::seconds);
    return parts;
}

std::vector<Slice> slices_of(const Accounting& run) {
    // A rank with one thread is not serial code to its user.
    const bool has_only_ranks = run.rank_mpi_s > 0 && run.team <= 1 && run.pthread_s <= 0;
    std::vector<Slice> slices{{"serial_s",
                               run.unmeasured   ? "Serial or unmeasured"
                               : has_only_ranks ? "Outside MPI"
                                                : "Serial",
                               run.serial_s}};
    for (const auto& category : core::categories) {
        const bool has_open = category.id == Category::work && run.open_s > 0.01 * run.wall_s;
        slices.push_back({category.key, has_open ? "Parallel work, or open calls" : category.label,
                          std::fmax(0, run.parallel_s[category.id])});
    }
    slices.push_back({"runtime_s", "Runtime overhead", run.runtime_s});
    slices.push_back({"profiler_s", "likwid-auto's start-up", run.profiler_s});
    return slices;
}

}  // namespace likwid_auto::report
