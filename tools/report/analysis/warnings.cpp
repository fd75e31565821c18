#include "tools/report/analysis/warnings.h"

#include <algorithm>
#include <map>
#include <set>

#include "tools/report/model/wording.h"

namespace likwid_auto::report {
namespace {

/// The worst among the processes that lasted for much of the run.
const Source* noisiest(const Report& report) {
    const Source* worst = nullptr;
    for (const Source& source : report.sources) {
        if (!source.noise || source.process.wall_s < report.wall_s.value_or(0) / 2) continue;
        if (worst == nullptr || source.noise->lost_share > worst->noise->lost_share) worst = &source;
    }
    return worst;
}

std::string noise_warning(const Report& report, const Source& source) {
    const std::string cpus = counted_noun(source.machine.cpus.size(), "CPU");
    const std::string cause =
        source.noise->other_cpus > 0
            ? fmt::format("other processes used {:.1f} of its {}", source.noise->other_cpus, cpus)
            : fmt::format("its threads competed for {}",
                          source.process.pinned_to.empty() ? cpus : "the CPUs that they were pinned to");
    return fmt::format(
        "The run was noisy: {}, and threads{} had no CPU for {}% of the time that they were ready. "
        "Times and waits are too long.",
        cause, report.sources.size() > 1 ? " of " + process_name(source) : "",
        percent_text(source.noise->lost_share, 1));
}

/// The processes whose results matter. A launcher such as mpirun has only threads, and a script has not even those.
std::vector<const Source*> measured_processes(const Report& report) {
    const bool has_ranks = std::ranges::any_of(report.sources, [](auto& one) { return one.process.rank.has_value(); });
    std::set<std::size_t> indices;
    for (const Region& region : report.regions) {
        if (region.site.kind == RegionKind::program) continue;
        for (const ProcessPart& part : region.measurements.front().parts) {
            const Source& source = report.sources[part.process];
            const bool is_launcher = has_ranks && !source.process.rank && region.site.kind == RegionKind::thread;
            if (!source.plain && !is_launcher) indices.insert(part.process);
        }
    }
    std::vector<const Source*> sources;
    sources.reserve(indices.size());
    for (const std::size_t index : indices) sources.push_back(&report.sources[index]);
    return sources;
}

/// A token begins with the id of its run. The ranks of one job can each have their own, but none has two.
std::optional<std::string> mixture_warning(const Report& report) {
    std::set<std::string> programs;
    std::map<std::optional<int>, std::set<std::string>> runs_by_rank;
    for (const Source* source : measured_processes(report)) {
        programs.insert(source->process.program);
        const std::size_t dot = source->token.find('.');
        runs_by_rank[source->process.rank].insert(dot == std::string::npos ? "" : source->token.substr(0, dot));
    }
    std::size_t runs = 0;
    for (const auto& [rank, ids] : runs_by_rank) runs = std::max(runs, ids.size());
    if (programs.size() > 1 && (runs > 1 || runs_by_rank.contains(std::nullopt))) {
        return fmt::format(
            "These files are of different programs: {}. Their calls and events are added up, and the "
            "breakdown is of one of them. Give one program's files to see it alone.",
            first_few(programs, 4));
    }
    if (runs < 2) return std::nullopt;
    return fmt::format(
        "These files are of {} different runs. Their calls and events are added up. Give one run's files "
        "to see it alone, or compare two with --diff.",
        runs);
}

}  // namespace

void add_warnings(Report& report) {
    if (const Source* source = noisiest(report)) {
        report.noisy = true;
        report.warnings.push_back(noise_warning(report, *source));
    }
    if (auto mixture = mixture_warning(report)) report.warnings.push_back(std::move(*mixture));
}

}  // namespace likwid_auto::report
