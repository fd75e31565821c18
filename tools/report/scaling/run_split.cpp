#include "tools/report/scaling/run_split.h"

#include <set>

#include "tools/report/analysis/totals.h"

namespace likwid_auto::report {
namespace {

constexpr double much_pthread_work = 0.05;  // Of the wall time.

/// The processes that share the work: the ranks, or else the main one.
std::vector<std::size_t> members_of(const Report& report) {
    std::vector<std::size_t> members;
    if (report.job) {
        for (const Rank& rank : report.job->ranks) members.push_back(rank.process);
        std::ranges::sort(members);
        return members;
    }
    std::map<int, std::size_t> by_rank;
    for (std::size_t i = 0; i < report.sources.size(); ++i) {
        const Source& source = report.sources[i];
        if (!source.process.rank || source.plain) continue;
        const auto [place, is_new] = by_rank.emplace(*source.process.rank, i);
        if (source.accounting.team > report.sources[place->second].accounting.team) place->second = i;
    }
    for (const auto& [rank, process] : by_rank) members.push_back(process);
    return members.empty() ? std::vector{report.accounting->process} : members;
}

/// The size of the largest team. Without teams, the threads that have used a good part of what the busiest has.
int count_used_threads(const Report& report) {
    constexpr double good_part = 0.1;
    const Accounting& run = report.breakdown();
    if (run.team > 1 || run.pthread_s < much_pthread_work * run.wall_s) return std::max(1, static_cast<int>(run.team));
    double most_s = 0;
    for (const ThreadLife& life : report.threads) most_s = std::max(most_s, life.row.cpu_s.value_or(0));
    return std::max(1, static_cast<int>(std::ranges::count_if(report.threads, [&](const ThreadLife& life) {
                        return life.row.cpu_s > good_part * most_s;
                    })));
}

void check_machine(Scale& scale, const Report& report, const std::vector<std::size_t>& members) {
    std::set<std::pair<std::string_view, int>> cpus;
    std::set<std::tuple<std::string_view, int, int>> cores;
    for (const std::size_t process : members) {
        const Source& source = report.sources[process];
        const std::vector<int>& pinned = source.process.pinned_to;
        for (const profile::Cpu& cpu : source.machine.cpus) {
            if (!pinned.empty() && std::ranges::count(pinned, cpu.id) == 0) continue;
            cpus.emplace(source.machine.host, cpu.id);
            cores.emplace(source.machine.host, cpu.socket, cpu.core);
        }
    }
    scale.lacks_cpus = !cpus.empty() && std::ssize(cpus) < scale.size();
    scale.shares_cores = !cores.empty() && std::ssize(cores) < scale.size();
}

class Splitter {
public:
    Splitter(const Report& report, std::vector<std::size_t> members, int threads)
        : report_(report), members_(std::move(members)), threads_(threads) {}

    /// A team's parts are means over the ranks, and do not yet have the imbalance between those.
    std::optional<Timing> time_region(const Region& region) const {
        std::vector<ProcessPart> parts = parts_over_groups(report_, region);
        std::erase_if(parts,
                      [&](const ProcessPart& part) { return !std::ranges::binary_search(members_, part.process); });
        if (parts.empty() || region.is_idle() || region.site.kind == RegionKind::program) return std::nullopt;
        Timing timing;
        if (region.site.traits().is_team()) timing.parts_s.emplace();
        double work_s = 0;
        double cpu_s = 0;
        for (const ProcessPart& part : parts) {
            timing.wall_s = std::max(timing.wall_s, part.times.wall_s);
            if (timing.parts_s) timing.parts_s->add(split_team(part), 1 / static_cast<double>(members_.size()));
            for (const ThreadRow& row : part.threads) {
                work_s += row.work_s();
                cpu_s += row.cpu_s.value_or(row.work_s());
            }
        }
        timing.is_off_cpu = cpu_s < 0.8 * work_s;
        if (timing.parts_s) move_single_to_serial(*timing.parts_s, region);
        return timing;
    }

    /// What one thread does, `threads_` could share.
    void add_one_thread(PerCause& parts, double seconds) const {
        parts[Cause::work] += seconds / threads_;
        parts[Cause::serial] += seconds - seconds / threads_;
    }

    /// `teams` is the sum of the outermost ones.
    [[nodiscard]] PerCause split_outside(const PerCause& teams) const {
        PerCause parts{};
        double wall_s = 0;
        const double weight = 1 / static_cast<double>(members_.size());
        for (const std::size_t process : members_) {
            const Accounting& run = report_.sources[process].accounting;
            const double busy_share = run.pthreads > 0 ? std::min(1.0, run.pthreads / threads_) : 1;
            wall_s += weight * run.wall_s;
            parts[Cause::work] += weight * run.pthread_s * busy_share;
            parts[Cause::imbalance] += weight * run.pthread_s * (1 - busy_share);
            parts[Cause::profiler] += weight * run.profiler_s;
            for (const auto& [category, cause] : waits) parts[cause] += weight * std::fmax(0, run.parallel_s[category]);
        }
        for (const auto& [category, cause] : waits) parts[cause] = std::max(0.0, parts[cause] - teams[cause]);
        add_one_thread(parts, std::max(0.0, wall_s - teams.sum() - parts.sum()));
        return parts;
    }

private:
    static constexpr std::array<std::pair<Category, Cause>, 3> waits{
        {{Category::lock, Cause::lock}, {Category::blocked, Cause::blocked}, {Category::mpi, Cause::mpi}}};

    /// A team with fewer threads than the run, as for an `if` clause, leaves the others idle like serial code.
    [[nodiscard]] PerCause split_team(const ProcessPart& part) const {
        const core::PerCategory<double> team_s = part.times.shown_team_s();
        double threads_work_s = 0;
        for (const ThreadRow& row : part.threads) threads_work_s += row.work_s();
        PerCause parts{};
        parts[Cause::work] = std::min(team_s[Category::work], threads_work_s / threads_);
        parts[Cause::serial] = team_s[Category::work] - parts[Cause::work];
        parts[Cause::imbalance] = team_s[Category::imbalance];
        parts[Cause::runtime] = part.times.runtime_s();
        for (const auto& [category, cause] : waits) parts[cause] = std::fmax(0, team_s[category]);
        PerCause fitted{};
        if (parts.sum() > 0) fitted.add(parts, part.times.wall_s / parts.sum());
        return fitted;
    }

    /// The team waits at a barrier while one thread runs a `single` or a `master`, unless that has made tasks for it.
    static void move_single_to_serial(PerCause& parts, const Region& region) {
        const auto is_task = [](const profile::Construct& one) { return one.is(core::ConstructFamily::task); };
        if (std::ranges::any_of(region.constructs, is_task)) return;
        for (const profile::Construct& construct : region.constructs) {
            if (construct.traits().reported_as != core::ConstructKind::single) continue;
            const double moved_s = std::min(parts[Cause::imbalance], construct.imbalance_s);
            parts[Cause::imbalance] -= moved_s;
            parts[Cause::serial] += moved_s;
        }
    }

    const Report& report_;
    std::vector<std::size_t> members_;
    double threads_;
};

/// For each region, the parts of the outermost teams that it encloses.
std::vector<PerCause> enclosed_teams(const Report& report, const std::vector<std::optional<Timing>>& timings) {
    std::vector<PerCause> by_region(report.regions.size());
    for (const Node& node : report.tree) {
        const Region& team = report.regions[node.region];
        if (!is_outermost_team(team) || !timings[node.region] || team.times.wall_s <= 0) continue;
        std::set<std::size_t> around;  // A marker can be inside itself.
        for (auto at = node.parent; at; at = report.tree[*at].parent) around.insert(report.tree[*at].region);
        for (const std::size_t region : around)
            by_region[region].add(*timings[node.region]->parts_s, std::min(1.0, node.wall_s / team.times.wall_s));
    }
    return by_region;
}

/// Makes the parts add up to the wall time. What the mean rank's lack is the wait for the slowest.
void fit_parts(Timing& timing) {
    PerCause& parts = *timing.parts_s;
    const double sum_s = parts.sum();
    if (sum_s <= timing.wall_s) {
        parts[Cause::imbalance] += timing.wall_s - sum_s;
        return;
    }
    for (double& part : parts) part *= timing.wall_s / sum_s;
}

/// Only a marker that one thread runs, outside teams and with no pthreads at work, is known to hold no waits.
void split_markers(SplitRun& run, const Report& report, const Splitter& splitter) {
    if (report.breakdown().pthread_s > much_pthread_work * report.breakdown().wall_s) return;
    const std::vector<PerCause> enclosed = enclosed_teams(report, run.regions);
    for (std::size_t i = 0; i < report.regions.size(); ++i) {
        const Region& region = report.regions[i];
        if (!run.regions[i] || region.site.traits().timed_by != core::TimedBy::busiest_thread || region.in_team ||
            region.times.threads > 1)
            continue;
        PerCause& parts = run.regions[i]->parts_s.emplace(enclosed[i]);
        parts[Cause::mpi] = std::max(parts[Cause::mpi], region.times.mpi_s);
        splitter.add_one_thread(parts, std::max(0.0, region.times.mean_wall_s - parts.sum()));
    }
}

/// Passes on what is known of the pthreads and the teams that take a good part of the run.
void mark_off_cpu(SplitRun& run, const Report& report) {
    for (std::size_t i = 0; i < report.regions.size(); ++i) {
        const std::optional<Timing>& timing = run.regions[i];
        if (!timing || !timing->is_off_cpu || timing->wall_s < 0.2 * run.whole.wall_s) continue;
        if (report.regions[i].site.kind == RegionKind::thread) run.outside.is_off_cpu = true;
        if (is_outermost_team(report.regions[i])) run.whole.is_off_cpu = true;
    }
    if (run.outside.is_off_cpu && run.outside.wall_s >= 0.2 * run.whole.wall_s) run.whole.is_off_cpu = true;
}

}  // namespace

SplitRun split_run(const Report& report) {
    const std::vector<std::size_t> members = members_of(report);
    const Source& main = report.sources[report.accounting->process];
    SplitRun run;
    run.used_threads = count_used_threads(report);
    run.scale = {static_cast<int>(members.size()), std::max(1, main.process.asked_threads.value_or(run.used_threads)),
                 1, report.noisy};
    check_machine(run.scale, report, members);

    const Splitter splitter(report, members, run.scale.threads);
    PerCause teams{};
    for (const Region& region : report.regions) {
        const std::optional<Timing>& timing = run.regions.emplace_back(splitter.time_region(region));
        if (timing && is_outermost_team(region)) teams.add(*timing->parts_s, main.accounting.teams_fit);
    }
    split_markers(run, report, splitter);
    for (std::optional<Timing>& timing : run.regions) {
        if (timing && timing->parts_s) fit_parts(*timing);
    }

    PerCause outside = splitter.split_outside(teams);
    if (report.job) {
        // The wait in MPI for a rank that has more to do is imbalance, as in the POP method.
        const double uneven_s = report.accounting->useful_s() - report.job->mean.useful_s();
        const double moved_s = std::clamp(uneven_s, 0.0, outside[Cause::mpi]);
        outside[Cause::mpi] -= moved_s;
        outside[Cause::imbalance] += moved_s;
    }
    run.outside = {outside.sum(), outside, main.accounting.asleep_s > 0.2 * outside.sum()};
    for (const std::size_t process : members)
        run.whole.wall_s = std::max(run.whole.wall_s, report.sources[process].process.wall_s);
    mark_off_cpu(run, report);
    run.whole.parts_s.emplace(outside).add(teams);
    fit_parts(run.whole);
    return run;
}

}  // namespace likwid_auto::report
