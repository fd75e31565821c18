#include "tools/report/analysis/selection.h"

#include <fnmatch.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>

#include "support/text.h"

namespace likwid_auto::report {
namespace {

using Cost = std::function<double(const Region&)>;

bool matches_any(const std::vector<std::string>& patterns, const std::string& name) {
    return patterns.empty() || std::ranges::any_of(patterns, [&](const std::string& pattern) {
               return upper(name).find(upper(pattern)) != std::string::npos ||
                      fnmatch(pattern.c_str(), name.c_str(), FNM_CASEFOLD) == 0;
           });
}

std::vector<std::string> all_labels(const Report& report) {
    std::vector<std::string> labels;
    for (const LabelledGroup& labelled : report.groups)
        labels.insert(labels.end(), labelled.labels.begin(), labelled.labels.end());
    return labels;
}

[[noreturn]] void refuse_name(std::string_view option, const std::string& name, const std::vector<std::string>& valid) {
    const std::string closest = nearest(name, valid);
    throw InputError(fmt::format("{}: this run has nothing named '{}'{}", option, name,
                                 closest.empty() ? "" : fmt::format("; the nearest is '{}'", closest)));
}

Cost cost_of_label(const Report& report, const std::string& label) {
    return [&report, label](const Region& region) {
        for (const Measurement& measurement : region.measurements) {
            const auto& labels = report.groups[measurement.group].labels;
            const auto index = static_cast<std::size_t>(std::ranges::find(labels, label) - labels.begin());
            if (index < labels.size()) return measurement.values[index].value.value_or(-HUGE_VAL);
        }
        return -HUGE_VAL;
    };
}

Cost cost_for(const Report& report, const std::string& key) {
    std::map<std::string, Cost> built_in = {
        {"time", [](const Region& region) { return region.times.wall_so_far_s(); }},
        {"calls", [](const Region& region) { return static_cast<double>(region.times.calls); }},
        {"overhead", [](const Region& region) { return region.times.overhead_s; }},
        {"spread",
         [](const Region& region) { return std::fmax(0, region.times.most_useful_s - region.times.least_useful_s); }},
        {"name", [](const Region&) { return 0.0; }}};
    for (const auto& wait : core::wait_categories)
        built_in[lower(wait.name)] = [&wait](const Region& region) {
            return std::fmax(0, region.times.shown_team_s()[wait.id]);
        };
    built_in["mpi"] = [](const Region& region) { return region.times.mpi_s; };  // A marker has this too.
    std::vector<std::string> names = all_labels(report);
    for (const auto& [name, cost] : built_in) {
        if (upper(name) == upper(key)) return cost;
    }
    auto label = std::ranges::find(names, upper(key), upper);
    if (label == names.end())
        label = std::ranges::find_if(names, [&](const auto& name) { return matches_any({key}, name); });
    if (label != names.end()) return cost_of_label(report, *label);
    for (const auto& [name, cost] : built_in) names.push_back(name);
    refuse_name("--sort", key, names);
}

void sort_shown(Report& report, const std::string& key) {
    const Cost cost = cost_for(report, key.empty() ? "time" : key);
    std::vector<std::tuple<int, double, std::string_view>> order;
    for (const Region& region : report.regions) {
        // A helper that sleeps often has the longest wall time, but matters least.
        const int tier =
            region.site.kind == RegionKind::program ? 2 : static_cast<int>(key.empty() && region.is_idle());
        order.emplace_back(tier, -cost(region), region.site.name);
    }
    std::ranges::stable_sort(report.shown, {}, [&](std::size_t region) { return order[region]; });
}

void select_labels(Report& report, const std::vector<std::string>& patterns) {
    const std::vector<std::string> labels = all_labels(report);
    for (const std::string& pattern : patterns) {
        const auto is_meant = [&](const std::string& label) { return matches_any({pattern}, label); };
        if (std::ranges::none_of(labels, is_meant)) refuse_name("--metric", pattern, labels);
    }
    for (LabelledGroup& labelled : report.groups) {
        for (std::size_t i = 0; i < labelled.labels.size(); ++i) {
            if (matches_any(patterns, labelled.labels[i])) labelled.shown.push_back(i);
        }
    }
}

/// Keeps the nodes of shown regions, and those that enclose them.
void prune_tree(std::vector<Node>& tree, const std::vector<bool>& shown) {
    std::vector<bool> kept(tree.size());
    for (std::size_t i = tree.size(); i-- > 0;) {
        kept[i] = kept[i] || shown[tree[i].region];
        if (kept[i] && tree[i].parent) kept[*tree[i].parent] = true;
    }
    std::vector<Node> pruned;
    std::vector<std::size_t> moved_to(tree.size());
    for (std::size_t i = 0; i < tree.size(); ++i) {
        if (!kept[i]) continue;
        moved_to[i] = pruned.size();
        Node& node = pruned.emplace_back(std::move(tree[i]));
        if (node.parent) node.parent = moved_to[*node.parent];
    }
    tree = std::move(pruned);
}

}  // namespace

bool passes(const profile::Site& site, const Options& options) {
    if (!options.kinds.empty() && std::ranges::count(options.kinds, site.kind) == 0) return false;
    return matches_any(options.regions, site.name) ||
           (!site.function.empty() && matches_any(options.regions, site.function));
}

void select(Report& report, const Options& options) {
    select_labels(report, options.metrics);
    std::vector<bool> passed(report.regions.size());
    for (std::size_t i = 0; i < report.regions.size(); ++i) {
        passed[i] = passes(report.regions[i].site, options);
        if (passed[i]) report.shown.push_back(i);
    }
    const bool filtered = !report.shows_all_regions();
    if (filtered && report.shown.empty()) report.notes.insert(report.notes.begin(), "No region passes the filters.");
    report.hidden_findings = std::erase_if(
        report.findings, [&](const Finding& finding) { return finding.region ? !passed[*finding.region] : filtered; });

    const bool keeps_file_order = options.format == Format::likwid || options.format == Format::likwid_csv;
    if (!options.sort.empty() || !keeps_file_order || options.top.value_or(0) > 0) sort_shown(report, options.sort);
    while (options.top.value_or(0) > 0 && report.shown.size() > *options.top) {
        passed[report.shown.back()] = false;
        report.shown.pop_back();
    }
    prune_tree(report.tree, passed);
}

}  // namespace likwid_auto::report
