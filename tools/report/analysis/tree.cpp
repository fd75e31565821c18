#include "tools/report/analysis/tree.h"

#include <algorithm>
#include <numeric>
#include <unordered_map>
#include <utility>

#include "tools/report/analysis/totals.h"

namespace likwid_auto::report {
namespace {

using EventsByGroup = std::map<std::size_t, std::vector<Count>>;

/// One process's totals at one node of the tree.
struct NodeTotals {
    std::vector<const Entry*> entries;
    std::uint64_t call_count = 0;
    double wall_s = 0;
    double children_s = 0;
    /// The events of the worker threads (all but thread 0) of the parallel regions at or under this node.
    std::optional<EventsByGroup> workers;

    [[nodiscard]] const profile::Region& stored() const { return *entries.front()->stored; }
};

void sum_entries(NodeTotals& totals) {
    for (const Entry* entry : totals.entries) {
        if (entry->stored->site.traits().is_whole_life() && entry->group != totals.entries.front()->group) continue;
        totals.call_count += entry->part.times.calls;
        totals.wall_s += entry->part.times.wall_so_far_s();
    }
}

/// Scales counts up to an estimate for all calls, given the `share` of the calls that their group measured.
void extend_to_all_calls(std::vector<Count>& counts, double share) {
    for (Count& count : counts) {
        if (count.value) *count.value /= share;
        count.coverage *= share;
    }
}

double share_of(const NodeTotals& totals, std::size_t group) {
    double calls = 0;
    for (const Entry* entry : totals.entries)
        calls += entry->group == group ? static_cast<double>(entry->part.times.calls) : 0;
    return calls == 0 ? 0 : calls / static_cast<double>(totals.call_count);
}

/// For each group, sums the events of the threads numbered `first_thread` and up, scaled up to all calls.
EventsByGroup events_from_thread(const NodeTotals& totals, int first_thread) {
    EventsByGroup events;
    for (const Entry* entry : totals.entries) {
        const auto& rows = entry->part.threads;
        if (rows.empty() || entry->part.times.calls == 0) continue;
        const std::size_t count = rows.front().events.size();
        const auto first = std::ranges::lower_bound(rows, first_thread, {}, &ThreadRow::thread);
        auto& sum = events.try_emplace(entry->group, count, Count{0.0}).first->second;
        if (first != rows.end()) add_counts(sum, sum_events({first, rows.end()}, count));
    }
    for (auto& [group, counts] : events) extend_to_all_calls(counts, share_of(totals, group));
    return events;
}

/// Adds `term` to `sum`. A group that only one of them has is dropped, since its total would be incomplete.
void add_events(std::optional<EventsByGroup>& sum, const EventsByGroup& term) {
    if (!sum) {
        sum = term;
        return;
    }
    std::erase_if(*sum, [&](const auto& item) { return !term.contains(item.first); });
    for (auto& [group, counts] : *sum) add_counts(counts, term.at(group));
}

bool is_serial_marker(const profile::Region& region) {
    return region.site.traits().timed_by == core::TimedBy::busiest_thread && !region.in_team;
}

void roll_up(Node& node, const NodeTotals& marker, const EventsByGroup& workers) {
    std::optional<EventsByGroup> events = events_from_thread(marker, 0);
    add_events(events, workers);
    for (auto& [group, counts] : *events) {
        const Entry* entry = *std::ranges::find(marker.entries, group, &Entry::group);
        ProcessPart part{entry->part.process, {}, {ThreadRow{}}, entry->part.sockets};
        part.times.calls = marker.call_count;
        part.times.wall_s = marker.wall_s;
        part.threads.front().seconds[Activity::work] = marker.wall_s;
        part.threads.front().events = std::move(counts);
        for (auto& socket : part.sockets) extend_to_all_calls(socket.events, share_of(marker, group));
        measurement_for(node.all_threads, group).parts.push_back(std::move(part));
    }
}

/// False for threads and GPU regions: they run concurrently with their parent, and so do not reduce its self time.
bool runs_within_parent(const profile::Site& site) {
    return !site.traits().is_whole_life() && !site.traits().on_device();
}

Region& own_figures(Node& node, const profile::Site& site) {
    if (!node.own) (node.own = std::make_unique<Region>())->site = site;
    return *node.own;
}

}  // namespace

std::size_t TreeBuilder::node_for(std::optional<std::size_t> parent, std::size_t region) {
    const auto [place, is_new] = node_index_.try_emplace({parent, region}, nodes_.size());
    if (!is_new) return place->second;
    sole_in_.emplace_back();
    Node& node = nodes_.emplace_back();
    node.region = region;
    node.parent = parent;
    if (parent) {
        node.depth = nodes_[*parent].depth + 1;
        nodes_[*parent].leaf = false;
    }
    return place->second;
}

void TreeBuilder::add_process(std::span<const Entry> entries, const profile::Process& process) {
    std::unordered_map<std::optional<int>, std::vector<const Entry*>> children;
    std::unordered_map<int, std::size_t> node_of;
    for (const Entry& entry : entries) {
        if (entry.stored->site.kind != RegionKind::program) node_of.emplace(entry.stored->context, 0);
    }
    for (const Entry& entry : entries) {
        if (entry.stored->site.kind == RegionKind::program) continue;
        const auto parent = entry.stored->parent;
        children[parent && node_of.contains(*parent) ? parent : std::nullopt].push_back(&entry);
    }

    std::map<std::size_t, NodeTotals> by_node;
    for (std::vector<std::optional<int>> pending{std::nullopt}; !pending.empty();) {
        const std::optional<int> parent = pending.back();
        pending.pop_back();
        for (const Entry* entry : std::exchange(children[parent], {})) {
            const std::size_t node = node_for(parent ? std::optional(node_of[*parent]) : std::nullopt, entry->region);
            node_of[entry->stored->context] = node;
            by_node[node].entries.push_back(entry);
            pending.emplace_back(entry->stored->context);
        }
    }

    std::unordered_map<std::size_t, std::size_t> node_counts;
    for (const auto& [node, totals] : by_node) ++node_counts[nodes_[node].region];
    for (const auto& [node, totals] : by_node) {
        if (node_counts[nodes_[node].region] == 1) {
            sole_in_[node].push_back(totals.entries.front()->part.process);
            continue;
        }
        for (const Entry* entry : totals.entries)
            add_part(own_figures(nodes_[node], entry->stored->site), entry->group, entry->part, process);
    }

    const bool rolls_up = std::ranges::any_of(entries, [](const Entry& one) { return is_serial_marker(*one.stored); });
    for (auto item = by_node.rbegin(); item != by_node.rend(); ++item) {
        Node& node = nodes_[item->first];
        NodeTotals& totals = item->second;
        const profile::Region& stored = totals.stored();
        sum_entries(totals);
        if (process.wall_s > 0) totals.wall_s = std::min(totals.wall_s, process.wall_s);
        node.calls += totals.call_count;
        if (totals.wall_s > node.wall_s) {
            node.wall_s = totals.wall_s;
            node.self_s = std::max(0.0, totals.wall_s - totals.children_s);
        }
        if (rolls_up && stored.site.traits().is_team() && !stored.recursive && totals.call_count > 0) {
            add_events(totals.workers, events_from_thread(totals, 1));
        }
        // Skip a marker that is still open: its own counts lack the unfinished call, while its children's include it.
        if (is_serial_marker(stored) && totals.workers && !stored.open) roll_up(node, totals, *totals.workers);
        if (!node.parent || !runs_within_parent(stored.site)) continue;
        NodeTotals& parent = by_node[*node.parent];
        parent.children_s += totals.wall_s;
        if (totals.workers) add_events(parent.workers, *totals.workers);
    }
}

void TreeBuilder::finish_own_figures(const Report& report) {
    std::vector<std::size_t> node_counts(report.regions.size());
    for (const Node& node : nodes_) ++node_counts[node.region];
    for (std::size_t i = 0; i < nodes_.size(); ++i) {
        if (node_counts[nodes_[i].region] == 1) continue;
        const Region& whole = report.regions[nodes_[i].region];
        Region& own = own_figures(nodes_[i], whole.site);
        for (const Measurement& measurement : whole.measurements) {
            for (const std::size_t process : sole_in_[i]) {
                const auto part = std::ranges::lower_bound(measurement.parts, process, {}, &ProcessPart::process);
                if (part != measurement.parts.end() && part->process == process)
                    measurement_for(own.measurements, measurement.group).parts.push_back(*part);
            }
        }
        for (Measurement& measurement : own.measurements)
            std::ranges::sort(measurement.parts, {}, &ProcessPart::process);
        compute_totals(own, report);
    }
}

std::vector<Node> TreeBuilder::finish(const Report& report) {
    finish_own_figures(report);
    std::vector<std::size_t> cheapest_first(nodes_.size());
    std::iota(cheapest_first.rbegin(), cheapest_first.rend(), std::size_t{0});
    std::ranges::stable_sort(cheapest_first, {}, [&](std::size_t node) { return nodes_[node].wall_s; });
    std::vector<std::vector<std::size_t>> children(nodes_.size());
    std::vector<std::size_t> pending;
    for (const std::size_t node : cheapest_first) {
        const auto parent = nodes_[node].parent;
        (parent ? children[*parent] : pending).push_back(node);
    }

    std::vector<Node> tree;
    std::vector<std::size_t> moved_to(nodes_.size());
    while (!pending.empty()) {
        const std::size_t next = pending.back();
        pending.pop_back();
        moved_to[next] = tree.size();
        Node& node = tree.emplace_back(std::move(nodes_[next]));
        if (node.parent) node.parent = moved_to[*node.parent];
        for (Measurement& measurement : node.all_threads) compute_totals(measurement, report);
        pending.insert(pending.end(), children[next].begin(), children[next].end());
    }
    return tree;
}

}  // namespace likwid_auto::report
