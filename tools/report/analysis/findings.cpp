#include "tools/report/analysis/findings.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <set>

#include "tools/report/analysis/totals.h"
#include "tools/report/model/wording.h"

namespace likwid_auto::report {
namespace {

// Below these, a saving is within the noise between two runs.
constexpr double least_saving_s = 0.03;
constexpr double least_share_of_run = 0.05;

// Assumed costs, which no counter measures. Each finding that uses one says so.
constexpr double page_fault_s = 1e-6;
constexpr double migration_s = 100e-6;

/// What the rules need to know about a region. They judge it by its slowest process.
struct RegionView {
    const Report& report;
    const Region& region;
    const std::vector<ProcessPart>& parts;
    const ProcessPart& slowest;

    [[nodiscard]] const Times& times() const { return slowest.times; }
    [[nodiscard]] const std::vector<ThreadRow>& rows() const { return slowest.threads; }
    [[nodiscard]] const Source& source() const { return report.sources[slowest.process]; }
    [[nodiscard]] double calls() const { return std::max(1.0, static_cast<double>(times().timed_calls)); }
    [[nodiscard]] double team() const { return static_cast<double>(rows().size()); }

    /// Converts time summed over calls to wall time, which is less if calls ran concurrently.
    [[nodiscard]] double as_wall(double seconds) const {
        return times().team_total_s() > times().wall_s ? seconds * times().wall_s / times().team_total_s() : seconds;
    }

    [[nodiscard]] double sum(auto value) const {
        double total = 0;
        for (const ThreadRow& row : rows()) total += static_cast<double>(std::invoke(value, row));
        return total;
    }

    [[nodiscard]] const ThreadRow& most(auto value) const { return *std::ranges::max_element(rows(), {}, value); }
};

double cpu_time(const ThreadRow& row) { return row.cpu_s.value_or(0); }
double lock_wait(const ThreadRow& row) { return core::by_category(row.seconds)[Category::lock]; }

Finding finding_of(std::string kind, double saving_s, std::string headline, std::string evidence, std::string step) {
    return {std::move(kind), std::nullopt, saving_s, std::move(headline), std::move(evidence), std::move(step)};
}

/// Whether every thread is on a CPU for at least a tenth of its work. A thread below that is taken to be sleeping or
/// doing I/O on purpose, so its time off the CPU is not blamed on other load.
bool all_use_cpu(const RegionView& view) {
    return std::ranges::all_of(view.rows(),
                               [](const ThreadRow& row) { return row.cpu_s && *row.cpu_s >= 0.1 * row.work_s(); });
}

/// The busiest thread's CPU time above the team's mean. Other load on the machine hardly changes this.
double uneven_cpu_s(const RegionView& view) {
    if (!all_use_cpu(view)) return 0;
    const ThreadRow& busiest = view.most(&ThreadRow::work_s);
    // Cap it at the excess in work time: under a dynamic schedule, a thread that takes over work has more CPU time but
    // does not finish later.
    return std::min(cpu_time(busiest) - view.sum(cpu_time) / view.team(),
                    busiest.work_s() - view.sum(&ThreadRow::work_s) / view.team());
}

/// The barrier wait that the program itself causes. Threads that start late, queue for a lock or lose their CPU
/// to another process also make the others wait, and no schedule would mend that.
double own_imbalance_s(const RegionView& view) {
    const Times& times = view.times();
    const double waited_s = times.team_s[Category::imbalance] - times.join_s;
    const auto off_cpu = [](const ThreadRow& row) { return std::max(0.0, row.work_s() - cpu_time(row)); };
    const double off_cpu_s = all_use_cpu(view) ? view.sum(off_cpu) : 0;
    const double disturbed_s = off_cpu_s * (1 - 1 / view.team()) + times.fork_s + times.team_s.sum(Category::lock);
    return std::min(waited_s, std::max(waited_s - disturbed_s, uneven_cpu_s(view)));
}

std::optional<Finding> imbalance_rule(const RegionView& view) {
    const ThreadRow& busiest = view.most(&ThreadRow::work_s);
    const double mean_s = view.sum(&ThreadRow::work_s) / view.team();
    const double own_s = own_imbalance_s(view);
    const double saving_s = view.as_wall(own_s);
    // If the slowest thread changes from call to call, the cause may be jitter, so the threshold is higher.
    const bool one_thread = busiest.work_s() - mean_s >= own_s / 2 && mean_s > 0;
    const bool plain_in_cpu_time = uneven_cpu_s(view) > 0.2 * cpu_time(busiest);
    if (saving_s < (one_thread ? 0.15 : 0.2) * view.times().wall_s && !plain_in_cpu_time) return std::nullopt;
    // A single stall of the machine can unbalance a brief region, so a saving under 0.1 s must be a larger share.
    if (saving_s < std::min(0.1, 0.25 * view.times().wall_s)) return std::nullopt;

    const std::string waits =
        fmt::format("Threads wait at barriers for {}% of the region's {} s.",
                    percent_text(view.as_wall(view.times().team_s[Category::imbalance]), view.times().wall_s),
                    seconds_text(view.times().wall_s));
    if (!one_thread) {
        return finding_of("imbalance", saving_s, "a different thread is slowest from call to call; balancing",
                          waits + " Their totals are close, so the heavy part moves.",
                          "Use schedule(dynamic) or schedule(guided), or nowait where the next loop allows it.");
    }
    const ThreadRow& idlest = *std::ranges::min_element(view.rows(), {}, &ThreadRow::work_s);
    return finding_of("imbalance", saving_s,
                      fmt::format("thread {} works {:.1f}x as long as the mean; balancing", busiest.thread,
                                  busiest.work_s() / mean_s),
                      fmt::format("Thread {} works {} s and thread {} works {} s. {}", busiest.thread,
                                  seconds_text(busiest.work_s()), idlest.thread, seconds_text(idlest.work_s()), waits),
                      "Give the loop schedule(dynamic,16), or a smaller chunk if it has few iterations.");
}

std::optional<Finding> lock_rule(const RegionView& view) {
    const double saving_s = view.as_wall(view.times().team_s[Category::lock]);
    if (saving_s < 0.1 * view.times().wall_s) return std::nullopt;
    const ThreadRow& worst = view.most(lock_wait);
    return finding_of("locks", saving_s,
                      fmt::format("threads wait for locks for {}% of the time; ending the contention",
                                  percent_text(saving_s, view.times().wall_s)),
                      fmt::format("Waits for critical, locks and ordered add up to {} s over {} threads; thread {} "
                                  "waits {} s.",
                                  seconds_text(view.sum(lock_wait)), view.rows().size(), worst.thread,
                                  seconds_text(lock_wait(worst))),
                      "Collect results per thread, or use a reduction, and take the lock once at the end.");
}

std::optional<Finding> short_region_rule(const RegionView& view) {
    constexpr double short_call_s = 50e-6;
    const double runtime_s = view.times().fork_s + view.times().join_s;
    const double work_per_call_s = view.times().team_s[Category::work] / view.calls();
    const double saving_s = view.as_wall(runtime_s) - view.times().overhead_s;
    if (work_per_call_s > short_call_s || saving_s < 0.25 * view.times().wall_s) return std::nullopt;
    return finding_of(
        "short-region", saving_s, "its calls are too short for their fork and join; forking less often",
        fmt::format("Each of {} calls works {} and spends {} on starting and ending its team.", view.times().calls,
                    duration_text(work_per_call_s), duration_text(runtime_s / view.calls())),
        "Move the parallel region outside the enclosing loop, or add an if clause for small sizes.");
}

struct Crowding {
    std::size_t threads = 0;
    std::size_t cpus = 0;
};

/// Counts the threads of this job on this host, and the CPUs that they have between them. The CPUs that they really
/// used count only if the threads stayed there; otherwise all allowed CPUs count, since unpinned threads meet on one
/// CPU now and then.
Crowding crowding_of(const RegionView& view) {
    const Source& source = view.source();
    Crowding crowding;
    std::set<int> allowed;
    std::set<int> used;
    bool stayed = !source.process.pinned_to.empty() || view.calls() >= 10;
    for (const ProcessPart& part : view.parts) {
        const Source& other = view.report.sources[part.process];
        const bool same_job = source.process.rank && other.process.rank && other.machine.host == source.machine.host;
        if (&other != &source && !same_job) continue;
        crowding.threads += part.threads.size();
        for (const auto& cpu : other.machine.cpus) allowed.insert(cpu.id);
        for (const ThreadRow& row : part.threads) {
            used.insert(row.cpu);
            stayed = stayed && row.cpu >= 0 && (row.migrations == 0 || !other.process.pinned_to.empty());
        }
    }
    // With few CPUs, other load alone can keep unpinned threads together for a whole run.
    const bool placed = !source.process.pinned_to.empty() || allowed.size() > 2 * crowding.threads;
    crowding.cpus = stayed && placed ? used.size() : allowed.size();
    return crowding;
}

std::optional<Finding> shared_cpu_rule(const RegionView& view) {
    const auto [threads, cpus] = crowding_of(view);
    const double wall_s = view.times().wall_s;
    if (cpus == 0 || threads <= cpus) return std::nullopt;
    const double cpu_share = static_cast<double>(cpus) / static_cast<double>(threads);
    const double longest_cpu_s = cpu_time(view.most(cpu_time));
    if (longest_cpu_s < 0.1 * cpu_share * wall_s) return std::nullopt;  // Threads that sleep do not compete.
    const double saving_s = wall_s - longest_cpu_s - view.as_wall(view.times().team_s[Category::lock]) * cpu_share;
    if (saving_s < 0.2 * wall_s) return std::nullopt;
    return finding_of("shared-cpu", saving_s,
                      fmt::format("{} threads share {}; a CPU for each", threads, counted_noun(cpus, "CPU")),
                      fmt::format("The region takes {} s, and no thread has a CPU for more than {} s of its work.",
                                  seconds_text(wall_s), seconds_text(longest_cpu_s)),
                      "Give every thread its own CPU (likwid-auto -C LIST), or lower OMP_NUM_THREADS.");
}

std::optional<Finding> migration_rule(const RegionView& view) {
    const ThreadRow& worst = view.most(&ThreadRow::migrations);
    const double saving_s = std::min(static_cast<double>(worst.migrations) * migration_s, worst.work_s() / 2);
    if (saving_s < 0.05 * view.times().wall_s) return std::nullopt;
    return finding_of("migration", saving_s, "threads keep moving between CPUs; pinning",
                      fmt::format("Thread {} changed CPU {} times in {} calls. The saving assumes {} for refilling "
                                  "the caches after each move.",
                                  worst.thread, worst.migrations, worst.calls, duration_text(migration_s)),
                      "Pin the threads with likwid-auto -C LIST or LIKWID_THREADS.");
}

std::optional<Finding> page_fault_rule(const RegionView& view) {
    const ThreadRow& worst = view.most(&ThreadRow::page_faults);
    const double faults = worst.page_faults.value_or(0);
    // Every program must touch its memory once, so one call's worth of faults counts only if it dominates the run.
    const bool dominant = faults >= 100'000 && faults * page_fault_s >= 0.25 * view.source().process.wall_s;
    const double repeated = dominant ? faults : faults * (1 - 1 / view.calls());
    const double saving_s = std::min(repeated * page_fault_s, 0.9 * worst.cpu_s.value_or(worst.work_s()));
    if (saving_s < 0.15 * view.times().wall_s) return std::nullopt;
    return finding_of("page-faults", saving_s, "it keeps faulting in new pages; reusing memory",
                      fmt::format("Thread {} took {:.0f} page faults in {}. The saving assumes {} for each.",
                                  worst.thread, faults, counted_noun(worst.calls, "call"), duration_text(page_fault_s)),
                      "Allocate buffers once, outside the loop, or back them with huge pages.");
}

std::optional<Finding> overhead_rule(const RegionView& view) {
    const double saving_s = std::min(view.times().overhead_s, view.times().wall_s);
    if (saving_s < 0.1 * view.times().wall_s) return std::nullopt;
    return finding_of("overhead", saving_s, "measuring it distorts it; leaving it out",
                      fmt::format("likwid-auto adds about {} to each of {} calls, which take {} each.",
                                  duration_text(view.times().overhead_s / view.calls()), view.times().calls,
                                  duration_text(view.times().wall_s / view.calls())),
                      "Name the region in LIKWID_AUTO_EXCLUDE, or put a marker around the enclosing loop instead.");
}

std::optional<Finding> rank_rule(const RegionView& view) {
    const MergedTimes& times = view.region.times;
    const double saving_s = times.wall_s - times.mean_wall_s;
    if (!view.source().process.rank || saving_s < 0.25 * times.wall_s) return std::nullopt;
    return finding_of(
        "rank-imbalance", saving_s,
        fmt::format("{} takes {:.1f}x as long as the mean of the ranks; balancing", process_name(view.source()),
                    times.wall_s / times.mean_wall_s),
        fmt::format("Its {} ranks take from {} s to {} s; the slowest is on {}.", times.processes,
                    seconds_text(times.least_wall_s), seconds_text(times.wall_s), view.source().machine.host),
        "Divide the domain by cost, or check that host for other load.");
}

std::vector<Finding> region_findings(const RegionView& view, bool is_leaf) {
    std::vector<Finding> findings;
    const auto apply = [&](auto rule) {
        auto finding = rule(view);
        if (finding) findings.push_back(std::move(*finding));
        return finding.has_value();
    };
    const bool is_team = view.region.site.traits().is_team();
    // Threads that share a CPU also start late and wait for each other, so that finding suppresses the next three.
    if (is_team && !apply(shared_cpu_rule) && view.rows().size() > 1) {
        if (!apply(short_region_rule)) apply(imbalance_rule);
        apply(lock_rule);
    }
    if (is_team) apply(rank_rule);
    // An enclosing region also counts the page faults and migrations of those inside it, so judge only inner ones.
    if (is_leaf) {
        apply(migration_rule);
        apply(page_fault_rule);
    }
    apply(overhead_rule);
    return findings;
}

/// The serial marker with the most self time, which is our best clue to where the serial time goes.
const Node* largest_serial_marker(const Report& report) {
    const Node* largest = nullptr;
    for (const Node& node : report.tree) {
        const Region& region = report.regions[node.region];
        if (region.site.kind != RegionKind::marker || region.in_team || region.times.threads > 1) continue;
        if (largest == nullptr || node.self_s > largest->self_s) largest = &node;
    }
    return largest;
}

std::optional<Finding> serial_rule(const Report& report, const Accounting& run) {
    constexpr double start_up_s = 0.1;
    if (run.team < 2 || !run.speedup_limit || run.serial_s < std::max(start_up_s, 0.2 * run.wall_s))
        return std::nullopt;
    const Node* marker = largest_serial_marker(report);
    const bool located = marker != nullptr && marker->self_s >= run.serial_s / 2;
    const double serial_s = located ? std::min(marker->self_s, run.serial_s) : run.serial_s;
    Finding finding = finding_of(
        "serial", serial_s * (1 - 1 / static_cast<double>(run.team)),
        fmt::format("{}% of the run is serial code{}; running that on {} threads", percent_text(serial_s, run.wall_s),
                    located ? " under this marker" : "", run.team),
        fmt::format(
            "{} s are outside parallel regions, so no number of threads can be more than {:.1f}x as fast as one.{}",
            seconds_text(run.serial_s), *run.speedup_limit,
            report.sources[run.process].process.rank ? " Time in MPI calls is part of it." : ""),
        located ? "Parallelise the code under this marker, or overlap it with parallel work."
                : "Put LIKWID markers around the serial phases to see which one is longest, and parallelise it.");
    if (located) finding.region = marker->region;
    return finding;
}

}  // namespace

std::vector<Finding> find_findings(const Report& report) {
    std::vector<Finding> findings;
    if (!report.accounting) return findings;
    const double least_s = std::max(least_saving_s, least_share_of_run * report.accounting->wall_s);
    std::vector<bool> encloses(report.regions.size());
    for (const Node& node : report.tree) {
        if (!node.leaf && node.self_s < node.wall_s / 2) encloses[node.region] = true;
    }
    for (std::size_t i = 0; i < report.regions.size(); ++i) {
        const Region& region = report.regions[i];
        if (region.site.kind == RegionKind::program || region.site.traits().on_device() ||
            region.times.wall_s < least_s)
            continue;
        const std::vector<ProcessPart> parts = parts_over_groups(report, region);
        const ProcessPart& slowest = *std::ranges::find(parts, region.times.slowest, &ProcessPart::process);
        if (slowest.threads.empty()) continue;
        for (Finding& finding : region_findings({report, region, parts, slowest}, !encloses[i])) {
            finding.region = i;
            findings.push_back(std::move(finding));
        }
    }
    if (auto serial = serial_rule(report, *report.accounting)) findings.push_back(std::move(*serial));
    std::erase_if(findings, [&](const Finding& finding) { return !(finding.saving_s >= least_s); });
    std::ranges::stable_sort(findings, std::greater{}, &Finding::saving_s);
    return findings;
}

std::string finding_text(const Report& report, const Finding& finding) {
    return fmt::format("{}: {} could save {} s ({}%)",
                       finding.region ? report.regions[*finding.region].site.name : run_name(report), finding.headline,
                       seconds_text(finding.saving_s),
                       number_text(std::round(100 * (finding.saving_s / report.wall_s.value_or(NAN)))));
}

}  // namespace likwid_auto::report
