#include "tools/report/findings/findings.h"

#include <cmath>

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
    for (const auto& finding : {shared_cpu, is_team ? rank_rule(view) : std::nullopt,
                                is_leaf ? migration_rule(view) : std::nullopt, overhead_rule(view)}) {
        if (finding) findings.push_back(*finding);
    }
    return findings;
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
    add(std::ranges::any_of(report.regions, has_tasks_elsewhere), report.unseen, {"tasks that their team did not run"});
    add(source.process.rank.has_value(), report.unseen, {"time in MPI calls"});
    add(run.unmeasured, report.unseen, {"calls that were open, paused or left out"});
    add(!source.sees_inside, report.unseen, {"loops, tasks and pthread waits, which this profile lacks"});
    add(!has_lives, report.unseen, {"page faults"});
    add(!source.knows_noise, report.unseen, {"other load"});
    add(report.noisy, report.unseen, {"imbalance that the noise hides"});
}

}  // namespace

void add_findings(Report& report) {
    if (!report.accounting || report.regions.empty()) return;
    std::vector<Finding> findings;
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
    const std::string subject = !finding.region    ? run_name(report)
                                : names != nullptr ? (*names)[*finding.region]
                                                   : report.regions[*finding.region].site.name;
    if (finding.saving_s == 0) return fmt::format("{}: {}", subject, finding.headline);
    return fmt::format("{}: {} could save {} s ({}%)", subject, finding.headline, seconds_text(finding.saving_s),
                       number_text(std::round(100 * (finding.saving_s / report.wall_s.value_or(NAN)))));
}

std::string checks_text(const Report& report) {
    return fmt::format("Checked: {}. Not seen: {}.", fmt::join(report.checked, ", "), fmt::join(report.unseen, "; "));
}

}  // namespace likwid_auto::report
