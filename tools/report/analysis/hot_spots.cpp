#include "tools/report/analysis/hot_spots.h"

#include <algorithm>
#include <map>

namespace likwid_auto::report {
namespace {

template <typename Key>
Key heaviest(const std::map<Key, double>& seconds) {
    return std::ranges::max_element(seconds, {}, [](const auto& one) { return one.second; })->first;
}

void sort_by_weight(auto& items) {
    std::ranges::stable_sort(items, std::greater{}, [](const auto& item) { return item.weight.seconds; });
}

/// The samples of a function or a loop.
struct Tally {
    Weight weight;
    std::map<std::pair<std::uint32_t, bool>, Weight> by_line;
    std::map<std::optional<std::size_t>, double> by_region;

    void add(const MergedSamples& samples, const MergedRow& row) {
        const StackSummary& stack = samples.summaries[row.stack - 1];
        weight.add(row.weight);
        if (stack.line) by_line[{*stack.line, stack.line_is_call}].add(row.weight);
        by_region[row.path == 0 ? std::nullopt : std::optional(samples.paths[row.path - 1].region)] +=
            row.weight.seconds;
    }

    [[nodiscard]] std::vector<HotLine> lines() const {
        std::vector<HotLine> lines;
        lines.reserve(by_line.size());
        for (const auto& [line, of_line] : by_line) lines.push_back({line.first, line.second, of_line});
        sort_by_weight(lines);
        return lines;
    }
};

struct FunctionTally : Tally {
    std::map<std::uint32_t, Tally> by_loop;
    std::map<std::uint32_t, double> by_caller;
    double serial_s = 0;
};

/// Builds a call tree. Node 0 is the root, which has no name.
class CallTree {
public:
    CallTree(const Report& report, std::optional<std::size_t> root)
        : report_(report), samples_(*report.samples), root_(root) {}

    void add(const MergedRow& row) {
        std::size_t node = node_of_path(row.path);
        if (row.stack == 0) node = child(node, {profile::label::waiting, "", false});
        std::vector<const Frame*> frames;
        for (std::uint32_t at = row.stack; at != 0; at = samples_.stacks[at - 1].caller)
            frames.push_back(&samples_.frames[samples_.stacks[at - 1].frame]);
        for (auto frame = frames.rbegin(); frame != frames.rend(); ++frame)
            node = child(node, {(*frame)->function, (*frame)->module, false});
        nodes_[node].own.add(row.weight);
    }

    std::vector<CallNode> finish() {
        for (std::size_t i = nodes_.size(); i-- > 1;) {
            nodes_[i].all.add(nodes_[i].own);
            nodes_[parents_[i]].all.add(nodes_[i].all);
        }
        std::vector<CallNode> ordered;
        for (std::vector<std::size_t> pending{0}; !pending.empty();) {
            const std::size_t node = pending.back();
            pending.pop_back();
            if (node != 0) ordered.push_back(nodes_[node]);
            for (auto one = children_[node].rbegin(); one != children_[node].rend(); ++one)
                pending.push_back(one->second);
        }
        return ordered;
    }

private:
    using Key = std::tuple<std::string_view, std::string_view, bool>;

    std::size_t child(std::size_t parent, const Key& key) {
        const auto [place, is_new] = children_[parent].try_emplace(key, nodes_.size());
        const std::size_t node = place->second;
        if (!is_new) return node;
        const auto& [name, module, is_region] = key;
        nodes_.push_back({name, module, is_region, parent == 0 ? 0 : nodes_[parent].depth + 1, {}, {}});
        parents_.push_back(parent);
        children_.emplace_back();
        return node;
    }

    std::size_t node_of_path(std::uint32_t path) {
        std::vector<std::size_t> regions;
        for (; path != 0 && samples_.paths[path - 1].region != root_; path = samples_.paths[path - 1].outer)
            regions.push_back(samples_.paths[path - 1].region);
        std::size_t node = 0;
        for (auto region = regions.rbegin(); region != regions.rend(); ++region)
            node = child(node, {report_.regions[*region].site.name, "", true});
        return node;
    }

    const Report& report_;
    const MergedSamples& samples_;
    std::optional<std::size_t> root_;
    std::vector<CallNode> nodes_{1};
    std::vector<std::size_t> parents_{0};
    std::vector<std::map<Key, std::size_t>> children_{1};
};

}  // namespace

HotSpots hot_spots(const MergedSamples& samples, std::span<const MergedRow> rows) {
    HotSpots hot;
    for (const MergedRow& row : rows) (row.stack == 0 ? hot.waiting : hot.work).add(row.weight);
    if (hot.work.samples < HotSpots::least_samples || hot.work.seconds <= 0) return hot;
    std::map<std::uint32_t, FunctionTally> functions;
    for (const MergedRow& row : rows) {
        if (row.stack == 0) continue;
        const StackSummary& stack = samples.summaries[row.stack - 1];
        FunctionTally& function = functions[stack.function];
        function.add(samples, row);
        if (row.loop != 0) function.by_loop[row.loop].add(samples, row);
        if (stack.caller) function.by_caller[*stack.caller] += row.weight.seconds;
        if (row.serial) function.serial_s += row.weight.seconds;
    }
    for (const auto& [frame, function] : functions) {
        HotSpot& spot = hot.spots.emplace_back();
        spot.function = frame;
        spot.weight = function.weight;
        spot.lines = function.lines();
        for (const auto& [number, loop] : function.by_loop)
            spot.loops.push_back({number, loop.weight, loop.lines(), heaviest(loop.by_region)});
        sort_by_weight(spot.loops);
        if (!function.by_caller.empty()) spot.caller = heaviest(function.by_caller);
        spot.region = heaviest(function.by_region);
        spot.mostly_serial = function.serial_s > function.weight.seconds / 2;
    }
    sort_by_weight(hot.spots);
    return hot;
}

std::vector<MergedRow> rows_of(const Report& report, const Region& region) {
    if (!report.samples) return {};
    std::vector<MergedRow> rows;
    rows.reserve(region.sample_rows.size());
    for (const std::uint32_t row : region.sample_rows) rows.push_back(report.samples->rows[row]);
    return rows;
}

std::vector<MergedRow> shown_rows(const Report& report) {
    if (!report.samples) return {};
    std::vector<bool> is_shown(report.samples->rows.size(), report.shows_all_regions());
    for (const std::size_t region : report.shown) {
        for (const std::uint32_t row : report.regions[region].sample_rows) is_shown[row] = true;
    }
    std::vector<MergedRow> rows;
    for (std::size_t i = 0; i < is_shown.size(); ++i) {
        if (is_shown[i]) rows.push_back(report.samples->rows[i]);
    }
    return rows;
}

std::vector<CallNode> call_tree(const Report& report, std::span<const MergedRow> rows,
                                std::optional<std::size_t> root) {
    if (rows.empty()) return {};
    CallTree tree(report, root);
    for (const MergedRow& row : rows) tree.add(row);
    return tree.finish();
}

}  // namespace likwid_auto::report
