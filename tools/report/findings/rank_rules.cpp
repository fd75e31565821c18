#include "tools/report/findings/rules.h"
#include "tools/report/model/short_names.h"

namespace likwid_auto::report {
namespace {

/// A region in which the slowest rank has more useful time than the mean.
struct ExtraTime {
    std::size_t region = 0;
    double own_s = 0;
    double extra_s = 0;
};

/// The innermost region that holds most of `extra_s`, or else the one that holds the largest part, if that is a
/// quarter.
std::optional<ExtraTime> region_with_extra_time(const Report& report, const Job& job, double extra_s) {
    std::optional<ExtraTime> best;
    const auto rating = [&](const ExtraTime& one) {
        return std::pair(std::min(one.extra_s, 0.6 * extra_s), -one.own_s);
    };
    for (std::size_t i = 0; i < report.regions.size(); ++i) {
        const Region& region = report.regions[i];
        if (region.site.traits().is_whole_life() || region.site.traits().on_device()) continue;
        ExtraTime found{i};
        for (const Measurement& measurement : region.measurements) {
            for (const ProcessPart& part : measurement.parts) {
                if (part.process == job.mean.process) found.own_s += part.times.wall_so_far_s() - part.times.mpi_s;
            }
        }
        found.extra_s = found.own_s - region.times.mean_useful_s * static_cast<double>(region.times.processes) /
                                          static_cast<double>(job.ranks.size());
        if (found.extra_s >= 0.25 * extra_s && (!best || rating(found) > rating(*best))) best = found;
    }
    return best;
}

/// Adds where the slowest rank's extra time goes, and what to do about it.
void explain_late_rank(const Report& report, const Job& job, Finding& finding) {
    const Accounting& run = *report.accounting;
    const double extra_s = finding.saving_s;
    const std::string& host = report.sources[run.process].machine.host;
    const auto part_text = [&](double seconds) { return percent_text(std::min(seconds, extra_s), extra_s); };
    std::string place;
    if (const auto region = region_with_extra_time(report, job, extra_s)) {
        finding.region = region->region;
        place = short_name(report.regions[region->region].site);
        finding.evidence += fmt::format(" {}% of its extra time is in {}.", part_text(region->extra_s), place);
    } else if (const double serial_s = run.serial_s - job.mean.serial_s; run.team > 1 && serial_s >= extra_s / 2) {
        const bool has_one_gap = !report.gaps.empty() && report.gaps.front().time_s >= 0.75 * run.serial_s;
        place = has_one_gap ? "the serial code " + gap_name(report, report.gaps.front()) : "serial code";
        finding.evidence += fmt::format(" {}% of its extra time is in {}.", part_text(serial_s), place);
    } else if (std::ranges::any_of(report.regions,
                                   [](const Region& one) { return !one.site.traits().is_whole_life(); })) {
        finding.evidence += " No region has a quarter of its extra time.";
    }
    if (const auto code = extra_code_of_rank(report, extra_s)) {
        finding.evidence += ' ' + code->evidence;
        if (!code->is_label && (place.empty() || (!finding.region && code->share > 0.5))) place = code->name;
        if (code->line != nullptr && !finding.region)
            std::tie(finding.file, finding.line) = std::tie(code->line->file, code->line->line);
    }
    const auto& noise = report.sources[run.process].noise;
    if (noise && noise->lost_share * run.useful_s() >= extra_s) {
        finding.next_step = fmt::format(
            "It often had no CPU, which can explain this. Check {} for other load, and give each thread a CPU.", host);
    } else if (run.asleep_s >= extra_s / 2) {
        finding.next_step = fmt::format("It is asleep or in I/O for at least {} s. Find out what it waits for.",
                                        seconds_text(run.asleep_s));
    } else if (place.empty()) {
        finding.next_step =
            "Check that the ranks have equal shares of the work. Markers around its phases would show where they "
            "differ.";
    } else {
        finding.next_step = fmt::format(
            "Share the work in {} equally among the ranks. If it is equal already, that rank's CPUs or memory are "
            "slower.",
            place);
    }
}

std::optional<Finding> late_rank_rule(const Report& report, const Job& job) {
    const double most_s = report.accounting->useful_s();
    const double mean_s = job.mean.useful_s();
    if (most_s - mean_s < (report.noisy ? 0.2 : 0.1) * job.runtime_s) return std::nullopt;
    const Rank& slowest = job.ranks[job.slowest];
    double others_mpi_s = 0;
    std::vector<int> late;
    for (const Rank& rank : job.ranks) {
        if (&rank != &slowest) others_mpi_s += rank.all.time_s / static_cast<double>(job.ranks.size() - 1);
        if (report.sources[rank.process].accounting.useful_s() > (most_s + mean_s) / 2) late.push_back(rank.number);
    }
    Finding finding = finding_of(
        "late-rank", most_s - mean_s,
        fmt::format("rank {} on {} works {:.1f}x as long as the mean, and the others wait for it; balancing the ranks",
                    slowest.number, report.sources[slowest.process].machine.host, most_s / mean_s),
        fmt::format("It has {} s outside MPI and {} s in it. The others have {} s in MPI on average.",
                    seconds_text(most_s), seconds_text(slowest.all.time_s), seconds_text(others_mpi_s)),
        "");
    finding.ranks = std::move(late);
    explain_late_rank(report, job, finding);
    return finding;
}

/// Even the rank with the most work waits, so others must be later than it at times.
std::optional<Finding> changing_late_rank_rule(const Report& report, const Job& job) {
    const Rank& least = *std::ranges::min_element(job.ranks, {}, &Rank::inner_wait_s);
    const Rank& slowest = job.ranks[job.slowest];
    // Ranks that share CPUs are late in turn whatever their work.
    if (report.noisy || least.inner_wait_s < 0.1 * job.runtime_s || slowest.inner_wait_s < 0.15 * job.runtime_s)
        return std::nullopt;
    const profile::MpiCalls& worst = *std::ranges::max_element(job.calls, {}, [](const profile::MpiCalls& calls) {
        return calls.starts_or_ends_mpi() ? 0 : calls.least_wait_s;
    });
    const std::string call = mpi_call_text(worst.function, worst.caller);
    Finding finding =
        finding_of("late-rank", slowest.inner_wait_s, "the ranks take turns at being late; evening out each step",
                   fmt::format("Even rank {} on {}, which has the most work, waits {} s for others. The longest wait "
                               "is in {}: {} s over all ranks.",
                               slowest.number, report.sources[slowest.process].machine.host,
                               seconds_text(slowest.inner_wait_s), call, seconds_text(worst.least_wait_s)),
                   "The cause is not known: the heavy work may move between the ranks, or each may need another's "
                   "result. Look at the work before that call.");
    std::tie(finding.file, finding.line) = std::tie(worst.file, worst.line);
    for (const Rank& rank : job.ranks) finding.ranks.push_back(rank.number);
    return finding;
}

}  // namespace

std::vector<int> ranks_where(const Report& report, const std::function<bool(std::size_t)>& holds) {
    std::vector<int> ranks;
    for (std::size_t process = 0; process < report.sources.size(); ++process) {
        const std::optional<int> rank = report.sources[process].process.rank;
        // The sources are sorted by rank, and a rank's children have its number too.
        if (rank && (ranks.empty() || ranks.back() != rank) && holds(process)) ranks.push_back(*rank);
    }
    return ranks;
}

std::vector<Finding> late_rank_findings(const Report& report, const Job& job) {
    std::vector<Finding> findings;
    // A hang is no imbalance, and the warnings show it.
    const auto hangs = [&](const Rank& rank) { return rank.open_call && rank.open_call->time_s > 0.2 * job.runtime_s; };
    if (job.ranks.size() < 2 || !job.mpi.load_balance || std::ranges::any_of(job.ranks, hangs)) return findings;
    for (const auto& finding : {late_rank_rule(report, job), changing_late_rank_rule(report, job)}) {
        if (finding) findings.push_back(*finding);
    }
    return findings;
}

std::optional<Finding> uneven_ranks_rule(const Report& report, const Region& region) {
    const MergedTimes& times = region.times;
    const Source& slowest = report.sources[times.slowest];
    const double saving_s = times.most_useful_s - times.mean_useful_s;
    if (!slowest.process.rank || times.open || saving_s < 0.25 * times.wall_s) return std::nullopt;
    Finding finding = finding_of(
        "rank-imbalance", saving_s,
        fmt::format("{} takes {:.1f}x as long as the mean of the ranks; balancing", process_name(slowest),
                    times.most_useful_s / times.mean_useful_s),
        fmt::format("Its {} ranks take from {} s to {} s; the slowest is on {}.", times.processes,
                    seconds_text(times.least_useful_s), seconds_text(times.most_useful_s), slowest.machine.host),
        "Divide the domain by cost, or check that host for other load.");
    finding.ranks = {*slowest.process.rank};
    return finding;
}

}  // namespace likwid_auto::report
