#include "tools/report/analysis/merge.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "tools/report/analysis/accounting.h"
#include "tools/report/analysis/history.h"
#include "tools/report/analysis/job_merger.h"
#include "tools/report/analysis/notes.h"
#include "tools/report/analysis/sample_merger.h"
#include "tools/report/analysis/threads.h"
#include "tools/report/analysis/totals.h"
#include "tools/report/analysis/tree.h"
#include "tools/report/analysis/warnings.h"
#include "tools/report/input/inputs.h"

namespace likwid_auto::report {
namespace {

/// The key under which groups of different processes are merged. The name alone is not enough, since it can stand for
/// different events on different machines of one job.
std::vector<std::string> identity_of(const profile::Group& group) {
    std::vector<std::string> identity{group.name};
    for (const auto& event : group.events) {
        identity.insert(identity.end(), {event.name, event.counter, event.socket_wide ? "socket" : "thread"});
    }
    for (const auto& metric : group.metrics) identity.insert(identity.end(), {metric.name, metric.formula});
    return identity;
}

/// Unique labels for a group's events and metrics, to be used as JSON keys and column names. An event that is on
/// several counters gets the counter's name appended.
std::vector<std::string> labels_of(const profile::Group& group) {
    std::map<std::string, int> uses;
    for (const auto& event : group.events) ++uses[event.name];
    std::vector<std::string> labels;
    std::map<std::string, int> repeats;
    const auto add = [&](const std::string& label) {
        const int repeat = ++repeats[label];
        labels.push_back(repeat == 1 ? label : fmt::format("{} ({})", label, repeat));
    };
    for (const auto& event : group.events) add(uses[event.name] == 1 ? event.name : event.name + ':' + event.counter);
    for (const auto& metric : group.metrics) add(metric.name);
    return labels;
}

LabelledGroup label_group(const profile::Group& group) {
    LabelledGroup labelled{group, labels_of(group), {}, {}, std::make_unique<profile::GroupFormulas>(group)};
    // To find the metrics that use socket-wide events, evaluate them on dummy counts in which only those events have a
    // coverage below 1. A metric inherits the lowest coverage of its events.
    std::vector<Count> marked;
    for (const auto& event : group.events) {
        marked.push_back({1 + std::sqrt(static_cast<double>(marked.size())), event.socket_wide ? 0.5 : 1});
    }
    profile::Machine machine;
    machine.clock_hz = 1;
    for (const Count& count : with_metrics(labelled, marked, 1, machine))
        labelled.socket_wide.push_back(count.coverage < 1);
    return labelled;
}

/// Gaps between the same two regions are one, whatever the regions' contexts.
std::vector<Gap> gaps_of(const profile::Profile& stored, std::span<const Entry> entries) {
    using End = std::optional<std::size_t>;
    std::map<std::optional<int>, End> regions{{std::nullopt, std::nullopt}};
    for (const Entry& entry : entries) regions[entry.stored->context] = entry.region;
    std::map<std::pair<End, End>, Gap> by_ends;
    for (const profile::Gap& gap : stored.gaps) {
        if (!regions.contains(gap.after) || !regions.contains(gap.before) || !(gap.after || gap.before)) continue;
        Gap& sum = by_ends[{regions[gap.after], regions[gap.before]}];
        sum = {regions[gap.after], regions[gap.before], sum.calls + gap.calls, sum.time_s + gap.time_s};
    }
    std::vector<Gap> gaps;
    gaps.reserve(by_ends.size());
    for (const auto& [ends, gap] : by_ends) gaps.push_back(gap);
    std::ranges::stable_sort(gaps, std::greater{}, &Gap::time_s);
    return gaps;
}

std::optional<double> sampled_s(const profile::Profile& stored) {
    if (!stored.samples) return std::nullopt;
    double seconds = stored.samples->unplaced.seconds;
    for (const profile::SampleRow& row : stored.samples->rows)
        seconds += row.weight.samples != 0 ? row.weight.seconds : 0;
    return seconds;
}

class Merger {
public:
    void add(Input input) {
        profile::Profile& stored = input.profile;
        const std::size_t process = report_.sources.size();
        notes_.add_process(stored);
        const Accounting accounting = input.plain ? Accounting{} : account(stored, process);
        std::vector<Step> history = history_of(stored, accounting);
        const bool has_breakdown = !input.plain && add_wall_time(accounting, stored.mpi.has_value());
        if (has_breakdown) report_.threads = thread_lives(stored);
        const std::size_t threads = count_threads(stored);
        const bool knows_noise = main_thread(stored) != nullptr && main_thread(stored)->preempted_s;
        const std::optional<Noise> noise = find_noise(stored);
        report_.complete = report_.complete && stored.process.complete;
        report_.running = report_.running || stored.process.running;

        std::vector<std::size_t> groups;
        for (const auto& group : stored.groups) groups.push_back(group_index(group, input.path));
        std::vector<Entry> entries;
        entries.reserve(stored.regions.size());
        for (auto& region : stored.regions) {
            // A group that was requested twice is merged into one. The program and thread regions are stored once for
            // each group, so skip their second copy.
            const auto first =
                static_cast<std::size_t>(std::ranges::find(groups, groups[region.group]) - groups.begin());
            if (first != region.group && region.site.traits().is_whole_life()) continue;
            entries.push_back({&region, region_index(region), groups[region.group], to_part(region, process)});
        }
        for (auto& region : stored.regions) add_constructs(region, process);
        if (has_breakdown) report_.gaps = gaps_of(stored, entries);
        samples_.add_process(stored, entries, process, has_breakdown);
        job_.add_process(stored, entries, process);
        tree_.add_process(entries, stored.process);
        std::map<int, std::size_t> traced;
        for (Entry& entry : entries) {
            if (stored.trace && !entry.stored->site.traits().on_device()) traced[entry.stored->context] = entry.region;
            add_part(report_.regions[entry.region], entry.group, std::move(entry.part), stored.process);
        }
        report_.sources.push_back(
            {input.path, input.plain, std::move(stored.process), std::move(stored.machine), std::move(stored.token),
             input.liveness, stored.concurrency || stored.usage, stored.usage, stored.own_cost, knows_noise, noise,
             threads, sampled_s(stored), accounting, std::move(history),
             stored.history ? stored.history->peak_bytes : std::nullopt, std::move(stored.trace), std::move(traced)});
    }

    Report finish() {
        for (Region& region : report_.regions) compute_totals(region, report_);
        report_.job = job_.finish(report_);
        report_.history = merged_history(report_);
        samples_.finish(report_);
        add_warnings(report_);
        report_.tree = tree_.finish(report_);
        report_.notes = notes_.finish(report_);
        return std::move(report_);
    }

private:
    /// The run's accounting is that of its slowest rank, or else of its longest process. Processes with parallel
    /// regions are preferred, so that a launcher or wrapper script is not chosen. Returns whether this one is.
    bool add_wall_time(const Accounting& accounting, bool calls_mpi) {
        const auto weight =
            calls_mpi ? std::pair(2, accounting.useful_s()) : std::pair(accounting.team > 0 ? 1 : 0, accounting.wall_s);
        report_.wall_s = std::max(report_.wall_s.value_or(0), accounting.wall_s);
        if (report_.accounting && weight <= accounted_weight_) return false;
        accounted_weight_ = weight;
        report_.accounting = accounting;
        return true;
    }

    void add_constructs(profile::Region& stored, std::size_t process) {
        if (stored.constructs.empty()) return;
        std::ranges::move(stored.constructs,
                          std::back_inserter(report_.regions[region_index(stored)].other_constructs[process]));
    }

    std::size_t group_index(const profile::Group& group, const std::filesystem::path& path) {
        const auto [place, is_new] = groups_.try_emplace(identity_of(group), report_.groups.size());
        if (!is_new) return place->second;
        try {
            report_.groups.push_back(label_group(group));
        } catch (const InputError& error) {
            throw InputError(fmt::format("{}: {}", path.string(), error.what()));
        }
        return place->second;
    }

    std::size_t region_index(const profile::Region& stored) {
        const auto [place, is_new] = regions_.try_emplace(stored.site, report_.regions.size());
        if (is_new) report_.regions.push_back({stored.site, stored.callers, false, {}, {}, {}, stored.build_id});
        Region& region = report_.regions[place->second];
        region.in_team = region.in_team || (stored.in_team && !stored.recursive);
        return place->second;
    }

    Report report_;
    std::map<std::vector<std::string>, std::size_t> groups_;
    std::map<profile::Site, std::size_t> regions_;
    std::pair<int, double> accounted_weight_;
    JobMerger job_;
    TreeBuilder tree_;
    SampleMerger samples_;
    NoteCollector notes_;
};

}  // namespace

Report merge_results(const Paths& paths, const Options& options) {
    Merger merger;
    for (Input& input : read_inputs(paths, options)) merger.add(std::move(input));
    return merger.finish();
}

}  // namespace likwid_auto::report
