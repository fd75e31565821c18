#include <map>

#include "tools/report/analysis/hot_spots.h"
#include "tools/report/findings/rules.h"

namespace likwid_auto::report {
namespace {

/// The serial marker or kernel with the most self time outside MPI, which is our best clue to where the serial time
/// goes.
std::pair<std::size_t, double> largest_serial_marker(const Report& report) {
    std::pair<std::size_t, double> largest;
    for (const Node& node : report.tree) {
        const Region& region = report.regions[node.region];
        if (region.site.traits().timed_by != core::TimedBy::busiest_thread || region.in_team ||
            region.times.threads > 1)
            continue;
        // The tree has the times of the longest process, which may have waited there.
        const double self_s =
            report.job ? std::min(node.self_s, region.times.most_useful_s - (node.wall_s - node.self_s)) : node.self_s;
        if (self_s > largest.second) largest = {node.region, self_s};
    }
    return largest;
}

/// The largest piece of the serial time that has a name.
struct SerialPiece {
    std::optional<std::size_t> region;
    double time_s = 0;
    std::string where;
    std::string advice;
    const profile::Site* site = nullptr;
    const Gap* gap = nullptr;  // If it is just that one.
};

SerialPiece locate_serial(const Report& report, const Accounting& run) {
    const auto solo_s = [](const Region& region) { return region.in_team ? 0 : region.times.solo_s; };
    const auto solo = std::ranges::max_element(report.regions, {}, solo_s);
    const auto index = static_cast<std::size_t>(solo - report.regions.begin());
    const auto node = std::ranges::find(report.tree, index, &Node::region);
    if (node != report.tree.end() && std::min(solo_s(*solo), node->self_s) >= run.serial_s / 2) {
        return {index, std::min(solo_s(*solo), node->self_s), " in calls of this region with one thread",
                "Find out why its team has one thread: an if or num_threads clause, or a call of omp_set_num_threads."};
    }
    if (const auto [marker, self_s] = largest_serial_marker(report); self_s >= run.serial_s / 2) {
        const std::string where = fmt::format(" under this {}", report.regions[marker].site.traits().name);
        return {marker, self_s, where, fmt::format("Parallelise the code{}, or overlap it with parallel work.", where)};
    }
    if (report.gaps.empty())
        return {{},
                run.serial_s,
                "",
                report.samples ? "The samples do not say where it is. A longer run has more of them."
                               : "Run it again with sampling on, to see the function and the line."};
    const Gap& gap = report.gaps.front();
    const std::string name = gap_name(report, gap);
    const bool is_most = gap.time_s >= 0.75 * run.serial_s;
    return {{},
            is_most ? gap.time_s : run.serial_s,
            is_most ? " " + name : "",
            fmt::format("Parallelise the code {}{}.", name,
                        is_most ? ", or overlap it with parallel work"
                                : fmt::format(" first, which takes {} s", seconds_text(gap.time_s))),
            &report.regions[gap.after ? *gap.after : *gap.before].site,
            is_most ? &gap : nullptr};
}

std::optional<HottestCode> hottest_serial_code(const Report& report, const SerialPiece& piece) {
    if (!report.samples) return std::nullopt;
    if (!piece.region)
        return hottest_code(report, piece.gap != nullptr ? piece.gap->hot : report.own_serial_hot, piece.time_s);
    std::vector<MergedRow> rows = rows_of(report, report.regions[*piece.region]);
    std::erase_if(rows, [&](const MergedRow& row) {
        return !row.serial || report.samples->paths[row.path - 1].region != piece.region;
    });
    return hottest_code(report, hot_spots(*report.samples, rows), piece.time_s);
}

bool has_much_serial_code(const Accounting& run) {
    constexpr double start_up_s = 0.1;
    return run.team > 1 && run.speedup_limit && run.serial_s >= std::max(start_up_s, 0.2 * run.wall_s);
}

std::optional<Finding> serial_rule(const Report& report, const Accounting& run) {
    if (!has_much_serial_code(run)) return std::nullopt;
    const SerialPiece piece = locate_serial(report, run);
    const double serial_s = std::min(piece.time_s, run.serial_s);
    const bool may_be_mpi = report.sources[run.process].process.rank && !report.job;
    // What the slowest rank has beyond the others is the saving of `late-rank`.
    const double common_s =
        report.job && report.job->mpi.load_balance ? std::min(serial_s, report.job->mean.serial_s) : serial_s;
    const bool sleeps = run.asleep_s >= run.serial_s / 2;
    const std::optional<HottestCode> code = hottest_serial_code(report, piece);
    const bool has_most = code && code->share > 0.5;
    Finding finding = finding_of(
        "serial", common_s * (1 - 1 / static_cast<double>(run.team)),
        fmt::format("{}% of the run is serial code{}{}; running that on {} threads", percent_text(serial_s, run.wall_s),
                    piece.where, has_most ? ", mostly in " + code->name : "", run.team),
        fmt::format(
            "{} s run on one thread, so no number of threads can be more than {:.1f}x as fast as one.{}{}",
            seconds_text(run.serial_s), *run.speedup_limit, may_be_mpi ? " Time in MPI calls is part of it." : "",
            sleeps ? fmt::format(" For {} s of it the thread is asleep or in I/O.", seconds_text(run.asleep_s)) : ""),
        piece.advice);
    if (code) finding.evidence += ' ' + code->evidence;
    const bool is_solo_team = piece.region && report.regions[*piece.region].site.traits().is_team();
    if (code && code->is_running && !code->is_label && !is_solo_team) {
        finding.next_step =
            has_most ? fmt::format("Parallelise the work in {}, or overlap it with parallel work.", code->name)
                     : fmt::format("No one function has most of it. Begin with {}.", code->name);
    }
    if (!piece.region && sleeps) finding.next_step = "Find out what it waits for, and overlap that with parallel work.";
    if (!piece.region && may_be_mpi && report.sources.size() > 1)
        finding.next_step = "The cause is not known: it may be this rank's own code, or its wait for other ranks.";
    finding.region = piece.region;
    finding.ranks = ranks_where(
        report, [&](std::size_t process) { return has_much_serial_code(report.sources[process].accounting); });
    if (piece.site != nullptr) std::tie(finding.file, finding.line) = std::tie(piece.site->file, piece.site->line);
    if (code && code->is_running && code->line != nullptr && !is_solo_team)
        std::tie(finding.file, finding.line) = std::tie(code->line->file, code->line->line);
    return finding;
}

/// The site outside teams at which threads wait longest, summed over the regions that have it.
struct WaitSite {
    Construct sum{.name = {}};
    std::size_t region = 0;  // The one with the longest wait there.
    double regions_wait_s = 0;
};

WaitSite longest_wait(const Report& report, Activity activity) {
    std::map<std::string_view, WaitSite> sites;
    for (std::size_t i = 0; i < report.regions.size(); ++i) {
        const Region& region = report.regions[i];
        if (!region.site.traits().is_whole_life()) continue;
        for (const Construct& construct : region.constructs) {
            if (construct.traits().wait != activity) continue;
            const auto [site, is_new] = sites.try_emplace(construct.name, WaitSite{construct});
            if (!is_new) site->second.sum.add(construct);
            if (construct.wait_s <= site->second.regions_wait_s) continue;
            site->second.region = i;
            site->second.regions_wait_s = construct.wait_s;
        }
    }
    const auto longest = std::ranges::max_element(sites, {}, [](auto& site) { return site.second.sum.wait_s; });
    return longest == sites.end() ? WaitSite{} : longest->second;
}

/// The lives of the threads that the process created.
std::vector<const ThreadRow*> created_threads(const Report& report, const Accounting& run) {
    std::vector<const ThreadRow*> rows;
    for (const Region& region : report.regions) {
        if (region.site.kind != RegionKind::thread) continue;
        for (const ProcessPart& part : region.measurements.front().parts) {
            if (part.process != run.process) continue;
            for (const ThreadRow& row : part.threads) rows.push_back(&row);
        }
    }
    return rows;
}

double allowed_cpus(const Report& report, const Accounting& run) {
    return static_cast<double>(report.sources[run.process].machine.cpus.size());
}

std::optional<Finding> mutex_rule(const Report& report, const Accounting& run) {
    const WaitSite site = longest_wait(report, Activity::lock);
    const std::vector<const ThreadRow*> threads = created_threads(report, run);
    const auto count = static_cast<double>(threads.size() + 1);
    // The thread that waits longest would end sooner by its wait, unless it has next to nothing to do.
    double saving_s = 0;
    double work_s = 0;
    for (const ThreadRow* row : threads) {
        saving_s = std::max(saving_s, std::min(lock_wait(*row), 10 * count * row->work_s()));
        work_s += std::min(row->work_s(), row->cpu_s.value_or(0));
    }
    if (report.regions[site.region].site.kind == RegionKind::program)
        saving_s = std::max(saving_s, site.regions_wait_s);
    saving_s = std::min({saving_s, site.sum.wait_s, run.wall_s - work_s / allowed_cpus(report, run)});
    if (threads.empty() || saving_s < (report.noisy ? 0.2 : 0.1) * run.wall_s) return std::nullopt;
    Finding finding =
        finding_of("mutex", saving_s, fmt::format("threads queue for the {}; ending the contention", site.sum.name),
                   fmt::format("They found it taken {}, and waited {} s in all.", counted_noun(site.sum.calls, "time"),
                               seconds_text(site.sum.wait_s)),
                   mutex_advice, &site.sum);
    finding.region = site.region;
    finding.ranks = ranks_where(report, [&](std::size_t process) {
        return process == run.process ||
               report.sources[process].accounting.parallel_s[Category::lock] > run.parallel_s[Category::lock] / 2;
    });
    return finding;
}

std::optional<Finding> idle_thread_rule(const Report& report, const Accounting& run) {
    const Source& source = report.sources[run.process];
    const std::vector<const ThreadRow*> threads = created_threads(report, run);
    if (run.team > 1 || source.process.rank || !source.usage || !run.busy_cpus || run.serial_s < 0.4 * run.wall_s)
        return std::nullopt;
    double workers_cpu_s = 0;
    double workers = 0;
    for (const ThreadRow* row : threads) {
        workers_cpu_s += cpu_time(*row);
        workers += sleeps_through(*row) ? 0 : 1;
    }
    // A pool that the program hardly uses says nothing of how many threads it was meant to keep busy.
    if (workers_cpu_s < 0.25 * source.usage->cpu_s) return std::nullopt;
    const double cpus = allowed_cpus(report, run);
    const double usable = std::min(cpus, std::max(workers, 2.0));
    const double ready_s = source.usage->cpu_s / source.on_cpu_share();
    // Only the part in which the lone thread really runs can be shared out.
    const double running_s = std::min(run.serial_s, ready_s - run.pthread_s);
    if (usable < 2 || running_s < 0.3 * run.wall_s) return std::nullopt;
    const WaitSite site = longest_wait(report, Activity::condition);
    const auto code = hottest_code(report, report.own_serial_hot, run.serial_s);
    return finding_of(
        "idle-threads", running_s * (1 - 1 / usable),
        fmt::format("only one thread works for {}% of the run; keeping {} busy", percent_text(run.serial_s, run.wall_s),
                    usable),
        fmt::format("{:.1f} of {} CPUs are busy on average.{}{}", *run.busy_cpus, cpus,
                    site.sum.calls == 0 ? ""
                                        : fmt::format(" The longest wait, {} s, is for the {}.",
                                                      seconds_text(site.sum.wait_s), site.sum.name),
                    code && code->share > 0.5 ? fmt::format(" The lone thread is mostly in {}.", code->name) : ""),
        run.main_alone_s > run.serial_s / 2
            ? "The others wait while the main thread works, so give them a share of that work."
            : "The cause is not known. Check that the work comes in at least as many pieces as there are threads.",
        &site.sum);
}

std::optional<Finding> page_fault_rule(const Report& report, const Accounting& run) {
    const auto& usage = report.sources[run.process].usage;
    if (!usage || !usage->page_fault_s || !usage->page_release_s || usage->page_faults <= usage->peak_pages)
        return std::nullopt;
    // Every program must touch its memory once. Threads take their faults side by side, and one gives the pages back.
    const double repeated = usage->page_faults - usage->peak_pages;
    double busiest = 0;
    for (const ThreadLife& thread : report.threads) busiest = std::max(busiest, thread.row.page_faults.value_or(0));
    const double share = std::min(1.0, busiest / usage->page_faults);
    const double probed_s = *usage->page_fault_s + *usage->page_release_s;
    // The program's own time in the kernel gives the better price, unless it is so high that it must hold other things.
    const double against_probe = usage->system_s / (usage->page_faults * probed_s);
    const double correction = against_probe <= 1.5 ? against_probe : 1;
    const double saving_s = repeated * (share * *usage->page_fault_s + *usage->page_release_s) * correction;
    if (saving_s < 0.08 * run.wall_s * (report.noisy ? 0.5 : 1)) return std::nullopt;
    Finding finding =
        finding_of("page-faults", std::min(saving_s, 0.9 * run.wall_s),
                   "it keeps faulting in memory that it has given back; reusing that",
                   fmt::format("It took {:.0f} page faults, and never held more than {:.0f} pages. A fault and the "
                               "page's release were measured at {}.",
                               usage->page_faults, usage->peak_pages, duration_text(probed_s * correction)),
                   "Allocate buffers once, outside the loop. With malloc, try MALLOC_MMAP_MAX_=0 "
                   "MALLOC_TRIM_THRESHOLD_=-1 first.");
    finding.ranks = ranks_where(report, [&](std::size_t process) {
        const auto& other = report.sources[process].usage;
        return other && other->page_faults - other->peak_pages > repeated / 2;
    });
    return finding;
}

}  // namespace

std::vector<Finding> program_findings(const Report& report, const Accounting& run) {
    const std::optional<Finding> mutex = mutex_rule(report, run);
    std::vector<Finding> findings;
    // Threads that queue for a mutex are idle for that reason.
    for (const auto& finding :
         {mutex ? mutex : idle_thread_rule(report, run), serial_rule(report, run), page_fault_rule(report, run)}) {
        if (finding) findings.push_back(*finding);
    }
    return findings;
}

}  // namespace likwid_auto::report
