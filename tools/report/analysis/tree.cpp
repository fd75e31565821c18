#include "tools/report/analysis/tree.h"

#include <algorithm>
#include <numeric>
#include <unordered_map>
#include <utility>

#include "tools/report/analysis/totals.h"

namespace likwid_auto::report {
namespace {

using EventsByGroup = std::map<std::size_t, std::vector<Count>>;

/// One process's calls at one node.
struct Branch {
    std::vector<const Call*> calls;
    std::uint64_t call_count = 0;
    double wall_s = 0;
    double children_s = 0;
    /// The events of the threads that parallel regions in or under it added to the calling thread.
    std::optional<EventsByGroup> helpers;

    [[nodiscard]] const profile::Region& stored() const { return *calls.front()->stored; }
};

void total_branch(Branch& branch) {
    for (const Call* call : branch.calls) {
        if (call->stored->site.traits().is_whole_life() && call->group != branch.calls.front()->group) continue;
        branch.call_count += call->part.times.calls;
        branch.wall_s += call->part.times.wall_s;
    }
}

/// From the calls that one group measured to all calls.
void extend_to_all_calls(std::vector<Count>& counts, double share) {
    for (Count& count : counts) {
        if (count.value) *count.value /= share;
        count.coverage *= share;
    }
}

double share_of(const Branch& branch, std::size_t group) {
    double calls = 0;
    for (const Call* call : branch.calls)
        calls += call->group == group ? static_cast<double>(call->part.times.calls) : 0;
    return calls == 0 ? 0 : calls / static_cast<double>(branch.call_count);
}

/// For each group that measured the branch, the events of all its calls on the threads from `first_thread` on.
EventsByGroup events_from_thread(const Branch& branch, int first_thread) {
    EventsByGroup events;
    for (const Call* call : branch.calls) {
        const auto& rows = call->part.threads;
        if (rows.empty() || call->part.times.calls == 0) continue;
        const std::size_t count = rows.front().events.size();
        const auto first = std::ranges::lower_bound(rows, first_thread, {}, &ThreadRow::thread);
        auto& sum = events.try_emplace(call->group, count, Count{0.0}).first->second;
        if (first != rows.end()) add_counts(sum, sum_events({first, rows.end()}, count));
    }
    for (auto& [group, counts] : events) extend_to_all_calls(counts, share_of(branch, group));
    return events;
}

/// A group that missed one of the terms cannot give the sum.
void add_helpers(std::optional<EventsByGroup>& sum, const EventsByGroup& term) {
    if (!sum) {
        sum = term;
        return;
    }
    std::erase_if(*sum, [&](const auto& entry) { return !term.contains(entry.first); });
    for (auto& [group, counts] : *sum) add_counts(counts, term.at(group));
}

bool is_serial_marker(const profile::Region& region) {
    return region.site.traits().timed_by == core::TimedBy::busiest_thread && !region.in_team;
}

void roll_up(Node& node, const Branch& marker, const EventsByGroup& helpers) {
    std::optional<EventsByGroup> events = events_from_thread(marker, 0);
    add_helpers(events, helpers);
    for (auto& [group, counts] : *events) {
        const Call* call = *std::ranges::find(marker.calls, group, &Call::group);
        Part part{call->part.process, {}, {ThreadRow{}}, call->part.sockets};
        part.times.calls = marker.call_count;
        part.times.wall_s = marker.wall_s;
        part.threads.front().seconds[Activity::work] = marker.wall_s;
        part.threads.front().events = std::move(counts);
        for (auto& socket : part.sockets) extend_to_all_calls(socket.events, share_of(marker, group));
        measurement_for(node.all_threads, group).parts.push_back(std::move(part));
    }
}

/// Threads and GPUs run beside what started them, so they take nothing from its time.
bool runs_within_parent(const profile::Site& site) {
    return !site.traits().is_whole_life() && !site.traits().on_device();
}

}  // namespace

std::size_t TreeBuilder::node_for(std::optional<std::size_t> parent, std::size_t region) {
    const auto [place, is_new] = places_.try_emplace({parent, region}, nodes_.size());
    if (!is_new) return place->second;
    Node& node = nodes_.emplace_back();
    node.region = region;
    node.parent = parent;
    if (parent) {
        node.depth = nodes_[*parent].depth + 1;
        nodes_[*parent].leaf = false;
    }
    return place->second;
}

void TreeBuilder::add_process(std::span<const Call> calls, const profile::Process& process) {
    std::unordered_map<std::optional<int>, std::vector<const Call*>> children;
    std::unordered_map<int, std::size_t> node_of;
    for (const Call& call : calls) {
        if (call.stored->site.kind != RegionKind::program) node_of.emplace(call.stored->context, 0);
    }
    for (const Call& call : calls) {
        if (call.stored->site.kind == RegionKind::program) continue;
        const auto parent = call.stored->parent;
        children[parent && node_of.contains(*parent) ? parent : std::nullopt].push_back(&call);
    }

    std::map<std::size_t, Branch> branches;
    for (std::vector<std::optional<int>> pending{std::nullopt}; !pending.empty();) {
        const std::optional<int> parent = pending.back();
        pending.pop_back();
        for (const Call* call : std::exchange(children[parent], {})) {
            const std::size_t node = node_for(parent ? std::optional(node_of[*parent]) : std::nullopt, call->region);
            node_of[call->stored->context] = node;
            branches[node].calls.push_back(call);
            pending.emplace_back(call->stored->context);
        }
    }

    const bool rolls_up = std::ranges::any_of(calls, [](const Call& call) { return is_serial_marker(*call.stored); });
    for (auto entry = branches.rbegin(); entry != branches.rend(); ++entry) {
        Node& node = nodes_[entry->first];
        Branch& branch = entry->second;
        const profile::Region& stored = branch.stored();
        total_branch(branch);
        if (process.wall_s > 0) branch.wall_s = std::min(branch.wall_s, process.wall_s);
        node.calls += branch.call_count;
        if (branch.wall_s > node.wall_s) {
            node.wall_s = branch.wall_s;
            node.self_s = std::max(0.0, branch.wall_s - branch.children_s);
        }
        if (rolls_up && stored.site.traits().is_team() && !stored.recursive && branch.call_count > 0) {
            add_helpers(branch.helpers, events_from_thread(branch, 1));
        }
        // An open marker's own counts lack the call that its children's have.
        if (is_serial_marker(stored) && branch.helpers && !stored.open) roll_up(node, branch, *branch.helpers);
        if (!node.parent || !runs_within_parent(stored.site)) continue;
        Branch& parent = branches[*node.parent];
        parent.children_s += branch.wall_s;
        if (branch.helpers) add_helpers(parent.helpers, *branch.helpers);
    }
}

std::vector<Node> TreeBuilder::finish(const Report& report) {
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
        for (Measurement& measurement : node.all_threads) total_up(measurement, report);
        pending.insert(pending.end(), children[next].begin(), children[next].end());
    }
    return tree;
}

}  // namespace likwid_auto::report
