#include "tools/report/scaling/conclusions.h"

#include "tools/report/model/wording.h"

namespace likwid_auto::report {
namespace {

std::string causes_text(const Point& point) {
    std::vector<std::string> texts;
    for (const Cause cause : point.clear_causes) {
        if ((*point.causes_s)[cause] >= 0.1 * *point.lost_s)
            texts.push_back(fmt::format("{} s to {}", seconds_text((*point.causes_s)[cause]), causes[cause].phrase));
    }
    return texts.empty() ? "" : fmt::format(": {}", fmt::join(texts, ", "));
}

std::string step_for_slower_work(const Study& study, const Point& point) {
    const Scale& scale = study.scales.back();
    if (scale.lacks_cpus || scale.noisy) return "Run it again with a free CPU for each thread.";
    if (point.is_off_cpu)
        return "Its threads are off their CPUs for much of their work, as in I/O or a sleep, which more of them do not "
               "shorten.";
    return fmt::format(
        "The same code takes more CPU time in all. Unless {} repeat work or spin, that points to {}memory bandwidth or "
        "to "
        "shared cache lines; -g MEM measures the bandwidth.",
        scale.ranks > study.scales.front().ranks ? "the ranks" : "the threads",
        scale.shares_cores ? "the cores that they share, to " : "");
}

std::string next_step(const Study& study, const StudyRow& row, const Point& point) {
    if (!point.is_clear() && point.margin_s > 0.2 * point.wall_s)
        return "The repeats differ widely. Run them on a quieter machine, and pin the threads with -C.";
    if (point.clear_causes.empty()) return {};
    switch (point.clear_causes.front()) {
        case Cause::serial:
            return row.site && !row.is_program()
                       ? "Some of it runs on fewer threads: look for single, master, if and num_threads."
                       : "Parallelise the serial code; the report of the largest run shows its hot lines.";
        case Cause::imbalance: return "Share the work out more evenly; the report of the largest run shows who waits.";
        case Cause::lock: return "Lock less often or more briefly; the report of the largest run names the lock.";
        case Cause::blocked: return "The report of the largest run shows where the threads wait.";
        case Cause::runtime:
            return "Give each launch or barrier more work: merge regions, or parallelise an outer loop.";
        case Cause::mpi: return "The report of the largest run ranks the MPI calls, MPI_Init included.";
        case Cause::work: return step_for_slower_work(study, point);
        default: return "The run is too short for a study; give it a larger problem.";
    }
}

void add_findings(Study& study) {
    constexpr double least_share = 0.02;  // Of the program's time.
    const double wall_s = study.whole.points.back()->wall_s;
    for (const StudyRow& row : study.rows) {
        const std::optional<Point>& point = row.points.back();
        if (!row.is_part || !point || !point->is_clear() || *point->lost_s < least_share * wall_s) continue;
        study.findings.push_back({fmt::format("{} loses {} s{}.", row.site ? row.name : "The code " + row.name,
                                              seconds_text(point->lost_s), causes_text(*point)),
                                  row.site ? place_of(row.site->file, row.site->line) : "",
                                  next_step(study, row, *point)});
    }
    if (study.findings.empty()) study.next_step = next_step(study, study.whole, *study.whole.points.back());
}

}  // namespace

std::string scale_text(const Study& study, const Scale& scale) {
    const auto any = [&](int Scale::*count) {
        return std::ranges::any_of(study.scales, [&](const Scale& one) { return one.*count > 1; });
    };
    const std::string ranks = counted_noun(static_cast<std::size_t>(scale.ranks), "rank");
    const std::string threads = counted_noun(static_cast<std::size_t>(scale.threads), "thread");
    return !any(&Scale::ranks) ? threads : !any(&Scale::threads) ? ranks : ranks + " x " + threads;
}

std::string study_facts(const Study& study) {
    const auto [fewest, most] = std::ranges::minmax(study.scales, {}, &Scale::repeats);
    return fmt::format("scaling from {} to {}, {}{} each", scale_text(study, study.scales.front()),
                       scale_text(study, study.scales.back()),
                       fewest.repeats == most.repeats ? "" : fmt::format("{} to ", fewest.repeats),
                       counted_noun(most.repeats, "run"));
}

std::string verdict_text(const Study& study) {
    const Point& point = *study.whole.points.back();
    const std::string subject = fmt::format("At {} the program", scale_text(study, study.scales.back()));
    if (!point.is_clear())
        return fmt::format("{} shows no loss beyond the margin of {} s.", subject, seconds_text(point.margin_s));
    if (point.lost_s < 0)
        return fmt::format("{} is {} s faster than ideal scaling.", subject, seconds_text(-*point.lost_s));
    return fmt::format("{} loses {} s of its {} s{}.", subject, seconds_text(point.lost_s), seconds_text(point.wall_s),
                       causes_text(point));
}

void add_conclusions(Study& study) {
    add_findings(study);
    for (const Scale& scale : study.scales) {
        if (scale.lacks_cpus) {
            study.warnings.push_back(fmt::format("At {} there were more threads than CPUs.", scale_text(study, scale)));
        } else if (scale.noisy) {
            study.warnings.push_back(fmt::format("At {}, other load distorted a run.", scale_text(study, scale)));
        }
    }
    study.notes.push_back(fmt::format(
        "Lost is the time beyond that at {}, divided ideally. It takes every run to solve the same problem.",
        scale_text(study, study.scales.front())));
    study.notes.emplace_back(
        std::ranges::count(study.scales, 1U, &Scale::repeats) > 0
            ? "One run has no spread, so the margin is at least 5% of the time. Repeat the runs for a measured one."
            : "Times are medians. The margin is the spread of the repeats, and at least 2% of the time.");
}

}  // namespace likwid_auto::report
