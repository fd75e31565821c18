#include "tools/report/findings/findings.h"

#include <cmath>
#include <map>

#include "tools/report/analysis/totals.h"
#include "tools/report/findings/rules.h"

namespace likwid_auto::report {
namespace {

// Below these, a saving is within the noise between two runs.
constexpr double least_saving_s = 0.03;
constexpr double least_share_of_run = 0.05;

std::vector<Finding> region_findings(const RegionView& view, bool is_leaf) {
    const bool is_team = view.region.site.traits().is_team();
    // Threads that share a CPU also start late and wait for each other, so that finding stands for the team's others.
    const std::optional<Finding> shared_cpu = is_team ? shared_cpu_rule(view) : std::nullopt;
    std::vector<Finding> findings;
    if (is_team && !shared_cpu && view.rows().size() > 1) findings = team_findings(view);
    // An enclosing region also counts the migrations of those inside it, so judge only inner ones.
    for (const auto& finding : {shared_cpu, is_leaf ? migration_rule(view) : std::nullopt, overhead_rule(view)}) {
        if (finding) findings.push_back(*finding);
    }
    return findings;
}

/// Judges one region on each of its processes.
class RegionJudge {
public:
    RegionJudge(const Report& report, const Region& region, bool is_leaf)
        : report_(report), region_(region), is_leaf_(is_leaf), parts_(parts_over_groups(report, region)) {
        for (const ProcessPart& part : parts_) {
            const Source& source = report.sources[part.process];
            if (source.process.rank) ranks_by_host_[source.machine.host].push_back(&part);
        }
    }

    /// Those of the slowest process, since only a change there shortens the run.
    std::vector<Finding> findings() {
        std::vector<Finding> found =
            findings_on(*std::ranges::find(parts_, region_.times.slowest, &ProcessPart::process));
        if (found.empty() || ranks_by_host_.empty()) return found;
        std::map<std::size_t, std::vector<Finding>> by_process;
        for (const ProcessPart& part : parts_) {
            by_process[part.process] = findings_on(part);
            std::erase_if(by_process[part.process],
                          [&](const Finding& one) { return !(one.saving_s >= least_saving_s); });
        }
        for (Finding& finding : found) {
            // Of several single blocks, each has a finding of its own.
            const auto is_same = [&](const Finding& one) {
                return one.kind == finding.kind && (one.kind != "single" || one.line == finding.line);
            };
            finding.ranks = ranks_where(
                report_, [&](std::size_t process) { return std::ranges::any_of(by_process[process], is_same); });
        }
        return found;
    }

private:
    std::vector<Finding> findings_on(const ProcessPart& part) {
        if (part.threads.empty()) return {};
        const Source& source = report_.sources[part.process];
        const auto other = region_.other_constructs.find(part.process);
        const std::vector<Construct> constructs = part.process == region_.times.slowest ? region_.constructs
                                                  : other != region_.other_constructs.end()
                                                      ? profile::merged(other->second)
                                                      : std::vector<Construct>();
        const std::vector<const ProcessPart*> alone{&part};
        return region_findings(
            {report_, region_, part, constructs, source.process.rank ? ranks_by_host_[source.machine.host] : alone},
            is_leaf_);
    }

    const Report& report_;
    const Region& region_;
    bool is_leaf_;
    std::vector<ProcessPart> parts_;
    std::map<std::string_view, std::vector<const ProcessPart*>> ranks_by_host_;
};

/// In a job, a rank that is slow in one region matters only as far as others wait for it, and `late-rank` may have
/// said so already.
std::optional<Finding> uneven_ranks_finding(const Report& report, const Region& region,
                                            const std::vector<Finding>& late) {
    std::optional<Finding> finding = region.site.traits().is_team() ? uneven_ranks_rule(report, region) : std::nullopt;
    if (!finding || !report.job || !report.job->mpi.load_balance) return finding;
    const auto names_it = [&](const Finding& one) {
        return one.ranks.size() < report.job->ranks.size() &&
               std::ranges::count(one.ranks, finding->ranks.front()) != 0;
    };
    if (std::ranges::any_of(late, names_it)) return std::nullopt;
    finding->saving_s = std::min(finding->saving_s, report.job->runtime_s - report.job->mean.useful_s());
    return finding;
}

void list_checks(Report& report, const Accounting& run) {
    const Source& source = report.sources[run.process];
    const auto add = [](bool condition, std::vector<std::string>& list, std::initializer_list<const char*> items) {
        if (condition) list.insert(list.end(), items.begin(), items.end());
    };
    const bool has_teams = run.team > 1;
    const bool has_threads =
        std::ranges::any_of(report.regions, [](auto& one) { return one.site.kind == RegionKind::thread; });
    const bool has_lives = source.usage.has_value();
    const bool compares_ranks = report.job && report.job->size > 1 && report.job->mpi.load_balance;
    add(compares_ranks, report.checked, {"late ranks"});
    add(has_teams, report.checked, {"imbalance", "locks", "short regions", "shared CPUs"});
    add(has_teams && run.speedup_limit, report.checked, {"serial code"});
    add(has_teams && source.sees_inside, report.checked, {"single", "ordered", "small tasks"});
    add(has_threads && has_lives, report.checked, {"mutexes"});
    add(has_threads && has_lives && !has_teams && !source.process.rank, report.checked, {"idle threads"});
    add(has_lives, report.checked, {"page faults"});
    const bool sees_loops = !report.hot.spots.empty() && !report.samples->loops.empty() &&
                            std::ranges::any_of(report.samples->frames, profile::is_own_line);
    add(sees_loops, report.checked, {"scalar loops"});
    add(true, report.checked, {"our own overhead"});

    add(true, report.unseen, {"how fast the work itself runs"});
    add(has_threads, report.unseen, {"threads that wait by spinning"});
    add(std::ranges::any_of(report.regions, has_tasks_elsewhere, &Region::constructs), report.unseen,
        {"tasks that their team did not run"});
    add(source.process.rank && !report.job, report.unseen, {"time in MPI calls"});
    add(report.job && report.job->size > 1 && !compares_ranks, report.unseen, {"late ranks"});
    add(compares_ranks, report.unseen, {"how fast MPI's transfers are"});
    add(run.unmeasured, report.unseen, {"calls that were open, paused or left out"});
    add(!source.sees_inside, report.unseen, {"loops, tasks and pthread waits, which this profile lacks"});
    add(!has_lives, report.unseen, {"page faults"});
    add(!source.knows_noise, report.unseen, {"other load"});
    add(report.noisy, report.unseen, {"imbalance that the noise hides"});
}

}  // namespace

void add_findings(Report& report) {
    if (!report.accounting || report.regions.empty()) return;
    const std::vector<Finding> late = report.job ? late_rank_findings(report, *report.job) : std::vector<Finding>();
    std::vector<Finding> findings = late;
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
        std::vector<Finding> found = RegionJudge(report, region, !encloses[i]).findings();
        if (auto uneven = uneven_ranks_finding(report, region, late)) found.push_back(std::move(*uneven));
        for (Finding& finding : found) {
            finding.region = i;
            findings.push_back(std::move(finding));
        }
    }
    std::ranges::move(program_findings(report, *report.accounting), std::back_inserter(findings));
    std::erase_if(findings, [&](const Finding& finding) { return !(finding.saving_s >= least_s); });
    std::ranges::stable_sort(findings, std::greater{}, &Finding::saving_s);
    for (Finding& finding : findings) {
        if (!finding.file.empty() || !finding.region) continue;
        finding.file = report.regions[*finding.region].site.file;
        finding.line = report.regions[*finding.region].site.line;
    }
    std::ranges::move(scalar_loop_findings(report), std::back_inserter(findings));
    report.findings = std::move(findings);
    list_checks(report, *report.accounting);
}

std::string finding_text(const Report& report, const Finding& finding, const std::vector<std::string>* names) {
    std::string subject = !finding.region    ? run_name(report)
                          : names != nullptr ? (*names)[*finding.region]
                                             : report.regions[*finding.region].site.name;
    // The headline of these two names one rank already.
    const bool is_said = finding.ranks.size() == 1 && (finding.kind == "late-rank" || finding.kind == "rank-imbalance");
    const bool is_on_all = report.job && report.job->size > 1 && finding.ranks.size() == report.job->size;
    if (!finding.ranks.empty() && !is_said && !(report.job && report.job->size == 1))
        subject += ", on " + (is_on_all ? "all ranks" : ranks_text(finding.ranks));
    if (finding.saving_s == 0) return fmt::format("{}: {}", subject, finding.headline);
    return fmt::format("{}: {} could save {} s ({}%)", subject, finding.headline, seconds_text(finding.saving_s),
                       number_text(std::round(100 * (finding.saving_s / report.wall_s.value_or(NAN)))));
}

std::string checks_text(const Report& report) {
    return fmt::format("Checked: {}. Not seen: {}.", fmt::join(report.checked, ", "), fmt::join(report.unseen, "; "));
}

}  // namespace likwid_auto::report
