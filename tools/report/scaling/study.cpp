#include "tools/report/scaling/study.h"

#include <set>

#include "tools/report/analysis/diff_match.h"
#include "tools/report/analysis/merge.h"
#include "tools/report/analysis/selection.h"
#include "tools/report/model/short_names.h"
#include "tools/report/model/wording.h"
#include "tools/report/scaling/conclusions.h"
#include "tools/report/scaling/points.h"
#include "tools/report/scaling/run_split.h"

namespace likwid_auto::report {
namespace {

/// Threads in all, and then ranks: the order of a study's scales.
using ScaleKey = std::pair<int, int>;
using Timings = std::map<std::size_t, Timing>;  // By run.

Report load_run(const Paths& paths, const Options& options) {
    Options unfiltered;
    unfiltered.progress = options.progress;
    Report report = merge_results(paths, unfiltered);
    select(report, unfiltered);
    const auto require = [&](bool condition, const std::string& cause) {
        if (!condition) throw InputError(fmt::format("{}: {}", paths.front().string(), cause));
    };
    require(report.accounting.has_value(), "a study needs profiles, and this is only a marker file");
    require(report.complete, "this run did not finish, so its time would pass for a speed-up");
    if (report.job) {
        require(report.job->ranks.size() == report.job->size,
                fmt::format("it has {} of a job with {}; give a directory that holds one whole run",
                            counted_noun(report.job->ranks.size(), "rank"), report.job->size));
    }
    return report;
}

class StudyBuilder {
public:
    explicit StudyBuilder(Report first) : first_(std::move(first)) {
        study_.program = run_name(first_);
        add(first_);
    }

    void add(const Report& report) {
        const SplitRun run = split_run(report);
        const ScaleKey key{run.scale.size(), run.scale.ranks};
        add_scale(key, run.scale);
        const std::size_t number = keys_.size();
        keys_.push_back(key);
        whole_[number] = run.whole;
        outside_[number] = run.outside;
        for (const Match& match : match_regions(first_, report)) {
            if (match.after == nullptr) continue;
            const std::optional<Timing>& timing =
                run.regions[static_cast<std::size_t>(match.after - report.regions.data())];
            if (!timing) continue;
            Row& row = rows_[(match.before != nullptr ? match.before : match.after)->site];
            row.is_part = row.is_part || is_outermost_team(*match.after);
            row.timings[number] = *timing;
        }
        if (run_name(report) != study_.program)
            warnings_.insert(
                fmt::format("The runs are of different programs: {} and {}.", study_.program, run_name(report)));
        if (report.breakdown().unmeasured)
            warnings_.insert(
                "Some calls were paused, filtered out or unfinished, and their time counts as serial code.");
        const int asked = run.scale.threads;
        if (run.used_threads < asked || std::cmp_greater(report.breakdown().team, asked)) {
            warnings_.insert(
                fmt::format("Asked for {}, the program worked with {}. If it ignores OMP_NUM_THREADS, put {{threads}} "
                            "in its arguments.",
                            counted_noun(static_cast<std::size_t>(asked), "thread"), run.used_threads));
        }
    }

    Study finish(const Options& options) {
        for (const auto& [key, scale] : scales_) study_.scales.push_back(scale);
        if (scales_.size() < 2)
            throw InputError(
                fmt::format("--scaling: all runs have {}; give runs of two or more sizes, each as one path",
                            scale_text(study_, study_.scales.front())));
        study_.warnings.assign(warnings_.begin(), warnings_.end());
        study_.whole = {profile::Site{RegionKind::program, study_.program, {}, {}, 0, {}}, study_.program, false,
                        points_of(whole_)};
        add_rows(options);
        add_conclusions(study_);
        if (options.top > 0U && study_.rows.size() > options.top) study_.rows.resize(*options.top);
        return std::move(study_);
    }

private:
    struct Row {
        bool is_part = false;
        Timings timings;
    };

    void add_scale(ScaleKey key, const Scale& run) {
        const auto [place, is_new] = scales_.emplace(key, run);
        if (is_new) return;
        Scale& scale = place->second;
        ++scale.repeats;
        for (bool Scale::*flag : {&Scale::noisy, &Scale::lacks_cpus, &Scale::shares_cores}) scale.*flag |= run.*flag;
    }

    std::vector<std::optional<Point>> points_of(const Timings& timings) const {
        std::vector<std::vector<Timing>> by_scale(scales_.size());
        for (const auto& [run, timing] : timings)
            by_scale[static_cast<std::size_t>(std::distance(scales_.begin(), scales_.find(keys_[run])))].push_back(
                timing);
        return compare_scales(std::move(by_scale), study_.scales);
    }

    /// Libraries often start no team for one thread. That work then lies outside parallel regions, and can only be
    /// compared there.
    void fold_in_unmatched_teams() {
        std::size_t count = 0;
        for (auto& [site, row] : rows_) {
            if (!row.is_part || row.timings.size() == keys_.size()) continue;
            ++count;
            row.is_part = false;
            for (const auto& [run, timing] : row.timings) {
                outside_[run].wall_s += timing.wall_s;
                outside_[run].parts_s->add(*timing.parts_s);
            }
        }
        if (count == 0) return;
        study_.notes.push_back(fmt::format("The time outside parallel regions includes {} that some runs did without.",
                                           counted_noun(count, "such region")));
    }

    void add_rows(const Options& options) {
        const bool has_teams = std::ranges::any_of(rows_, [](const auto& item) { return item.second.is_part; });
        fold_in_unmatched_teams();
        std::vector<const profile::Site*> sites;
        for (const auto& [site, row] : rows_) sites.push_back(&site);
        const std::vector<std::string> names = short_names(sites);
        auto name = names.begin();
        for (auto& [site, row] : rows_) {
            if (passes(site, options)) study_.rows.push_back({site, *name, row.is_part, points_of(row.timings)});
            ++name;
        }
        if (options.regions.empty() && options.kinds.empty()) {
            if (has_teams) study_.rows.push_back({std::nullopt, "outside parallel regions", true, points_of(outside_)});
        } else {
            study_.warnings.push_back(
                fmt::format("The filters leave {} of {}.", study_.rows.size(), counted_noun(rows_.size(), "region")));
        }
        std::ranges::stable_sort(study_.rows, std::greater{}, [](const StudyRow& row) {
            return row.points.back() ? row.points.back()->lost_s : std::nullopt;
        });
    }

    Report first_;  // The other runs' regions are matched with its.
    Study study_;
    std::map<ScaleKey, Scale> scales_;
    std::map<profile::Site, Row> rows_;
    std::vector<ScaleKey> keys_;  // Of each run.
    Timings whole_;
    Timings outside_;
    std::set<std::string> warnings_;
};

}  // namespace

Study load_study(const std::vector<Paths>& runs, const Options& options) {
    StudyBuilder builder(load_run(runs.front(), options));
    for (const Paths& run : std::span(runs).subspan(1)) builder.add(load_run(run, options));
    return builder.finish(options);
}

}  // namespace likwid_auto::report
