#include "tools/report/analysis/accounting.h"

#include <algorithm>
#include <map>

namespace likwid_auto::report {
namespace {

/// Whether this is a top-level parallel region. Nested and recursive calls are already part of such a region's time.
bool is_outermost_team(const profile::Region& region) {
    return region.site.traits().is_team() && !region.in_team && !region.recursive;
}

/// Adds a parallel region's times, scaled so that they add up to `wall_s`. If calls ran concurrently, their summed time
/// is more than the region's wall time.
void add_team(Accounting& sum, profile::Times team, double wall_s) {
    if (team.team_total_s() <= 0) {
        sum.parallel_s[Category::work] += wall_s;
        return;
    }
    const double scale = wall_s / team.team_total_s();
    const double join_s = std::min(team.join_s, team.team_s[Category::imbalance]);
    team.team_s[Category::imbalance] -= join_s;
    sum.parallel_s.add(team.team_s, scale);
    sum.runtime_s += scale * (team.fork_s + join_s);
}

/// The time that pthreads worked outside parallel regions. In an OpenMP program they are often helpers that sleep
/// through the whole run, and must not make serial code look parallel. So a mostly idle thread there counts only with
/// its CPU time.
double pthread_time_s(const profile::Profile& stored, bool has_teams) {
    std::map<int, double> by_context;
    for (const auto& region : stored.regions) {
        if (region.site.kind != RegionKind::thread) continue;
        double busy_s = 0;
        for (const auto& row : region.threads) {
            const double cpu_s = row.cpu_s.value_or(row.work_s());
            busy_s += has_teams && cpu_s < 0.25 * row.work_s() ? cpu_s : row.work_s();
        }
        by_context.emplace(region.context, std::min(region.wall_s, busy_s));
    }
    for (const auto& region : stored.regions) {
        const auto thread = region.parent ? by_context.find(*region.parent) : by_context.end();
        if (is_outermost_team(region) && thread != by_context.end()) thread->second -= region.wall_s;
    }
    double total_s = 0;
    for (const auto& [context, seconds] : by_context) total_s += std::max(0.0, seconds);
    return total_s;
}

void add_ratios(Accounting& sum, double thread_work_s) {
    const double useful_s = sum.serial_s + thread_work_s;
    const double balanced_s = sum.parallel_s[Category::work] - sum.pthread_s + sum.parallel_s.sum(Category::lock);
    if (balanced_s > 0) sum.load_balance = balanced_s / (balanced_s + sum.parallel_s[Category::imbalance]);
    // Leave the other ratios unknown if calls went unmeasured, or if pthreads did much of the work, since we do not
    // know how many threads were busy then.
    if (sum.unmeasured || sum.pthread_s > 0.05 * sum.wall_s || sum.wall_s <= 0) return;
    sum.parallel_efficiency = std::min(1.0, useful_s / (static_cast<double>(sum.team) * sum.wall_s));
    if (sum.serial_s > 0) sum.speedup_limit = useful_s / sum.serial_s;
}

}  // namespace

Accounting account(const profile::Profile& stored, std::size_t process) {
    Accounting sum;
    sum.process = process;
    sum.wall_s = stored.process.wall_s;
    sum.unmeasured = stored.process.partial;

    double parallel_s = 0;
    for (const auto& region : stored.regions) {
        if (is_outermost_team(region)) parallel_s += region.wall_s;
    }
    // Teams that different threads started can overlap. If their sum exceeds the wall time, scale them down to fit.
    const double fit = parallel_s > sum.wall_s ? sum.wall_s / parallel_s : 1;
    double thread_work_s = 0;
    for (const auto& region : stored.regions) {
        if (!is_outermost_team(region)) continue;
        sum.unmeasured = sum.unmeasured || region.open;
        sum.team = std::max(sum.team, region.threads.size());
        add_team(sum, region, region.wall_s * fit);
        for (const auto& row : region.threads) thread_work_s += row.work_s();
    }

    const double outside_s = std::max(0.0, sum.wall_s - parallel_s);
    sum.pthread_s = std::min(outside_s, pthread_time_s(stored, sum.team > 0));
    sum.parallel_s[Category::work] += sum.pthread_s;
    sum.serial_s = outside_s - sum.pthread_s;
    if (sum.team > 0) add_ratios(sum, thread_work_s);
    return sum;
}

std::vector<Slice> slices_of(const Accounting& run) {
    std::vector<Slice> slices{{"serial_s", run.unmeasured ? "Serial or unmeasured" : "Serial", run.serial_s}};
    for (const auto& category : core::categories) {
        const bool has_threads = category.id == Category::work && run.pthread_s > 0.05 * run.wall_s;
        slices.push_back(
            {category.key, has_threads ? "Work, pthreads included" : category.label, run.parallel_s[category.id]});
    }
    slices.push_back({"runtime_s", "Runtime overhead", run.runtime_s});
    return slices;
}

}  // namespace likwid_auto::report
