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

/// How many of a rank's CPUs the job's other ranks kept busy, if they spread evenly over their own.
double cpus_of_other_ranks(const Report& report, const Source& source) {
    std::set<int> own;
    for (const profile::Cpu& cpu : source.machine.cpus) own.insert(cpu.id);
    double busy = 0;
    for (const Source& other : report.sources) {
        if (&other == &source || !other.process.rank || other.machine.host != source.machine.host ||
            other.machine.cpus.empty())
            continue;
        const auto shared =
            std::ranges::count_if(other.machine.cpus, [&](const profile::Cpu& cpu) { return own.contains(cpu.id); });
        busy += other.accounting.busy_cpus.value_or(0) * static_cast<double>(shared) /
                static_cast<double>(other.machine.cpus.size());
    }
    return busy;
}

std::string noise_warning(const Report& report, const Source& source) {
    const std::string cpus = counted_noun(source.machine.cpus.size(), "CPU");
    const double ranks_cpus = cpus_of_other_ranks(report, source);
    const double other_cpus = source.noise->other_cpus - ranks_cpus;
    const std::string cause =
        other_cpus >= Noise::least_other_cpus
            ? fmt::format("other processes used {:.1f} of its {}", other_cpus, cpus)
            : fmt::format("its {} competed for {}", ranks_cpus > 0 ? "ranks" : "threads",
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
    for (const Rank& rank : report.job ? std::span(report.job->ranks) : std::span<const Rank>())
        indices.insert(rank.process);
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

std::optional<std::string> missing_ranks_warning(const Job& job) {
    std::set<int> present;
    for (const Rank& rank : job.ranks) present.insert(rank.number);
    if (present.size() >= job.size) return std::nullopt;
    return fmt::format(
        "These files have only {} of the job's {} ranks. Its efficiencies, the late rank and most waits need all.",
        ranks_text(std::vector(present.begin(), present.end())), job.size);
}

/// One for each place. In a job that runs, they are of interest only once some rank seems to hang.
std::vector<std::string> unfinished_rank_warnings(const Report& report, const Job& job) {
    constexpr double hanging_s = 2;
    constexpr std::size_t most_warnings = 4;
    struct Place {
        std::vector<int> ranks;
        double longest_s = 0;
    };
    const bool any_hangs = std::ranges::any_of(
        job.ranks, [](const Rank& rank) { return rank.open_call && rank.open_call->time_s >= hanging_s; });
    std::map<std::string, Place> places;
    for (const Rank& rank : job.ranks) {
        if (rank.state == RankState::finished || (rank.state == RankState::running && !any_hangs)) continue;
        const bool has_exited = rank.state == RankState::not_finalised && !rank.open_call && !rank.open_region;
        Place& place = places[std::string(state_text(rank.state)) +
                              (has_exited ? "" : ", last seen " + whereabouts_text(report, rank))];
        place.ranks.push_back(rank.number);
        if (rank.open_call) place.longest_s = std::max(place.longest_s, rank.open_call->time_s);
    }
    // The cause of a hang is mostly with the few ranks that differ from the rest.
    std::multimap<std::size_t, std::string> by_count;
    for (const auto& [text, place] : places) {
        by_count.emplace(
            place.ranks.size(),
            fmt::format("R{}: {}{}.", ranks_text(place.ranks).substr(1), text,
                        place.longest_s > 0 ? fmt::format(", for {} s", seconds_text(place.longest_s)) : ""));
    }
    std::vector<std::string> warnings;
    for (const auto& [count, text] : by_count) warnings.push_back(text);
    if (warnings.size() > most_warnings) {
        warnings.resize(most_warnings);
        warnings.emplace_back("More ranks did not finish. --full lists all.");
    }
    return warnings;
}

}  // namespace

void add_warnings(Report& report) {
    if (report.job) {
        report.warnings = unfinished_rank_warnings(report, *report.job);
        if (auto missing = missing_ranks_warning(*report.job)) report.warnings.push_back(std::move(*missing));
    }
    if (const Source* source = noisiest(report)) {
        report.noisy = true;
        report.warnings.push_back(noise_warning(report, *source));
    }
    if (auto mixture = mixture_warning(report)) report.warnings.push_back(std::move(*mixture));
}

}  // namespace likwid_auto::report
