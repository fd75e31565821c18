#include "tools/report/analysis/totals.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <string_view>

namespace likwid_auto::report {
namespace {

using profile::add_known;

/// False for a row that has only recursive or unfinished calls. Its empty counts must not make a sum unknown.
bool is_measured(const ThreadRow& row) {
    return row.work_s() > 0 ||
           std::ranges::any_of(row.events, [](const Count& count) { return count.value.has_value(); });
}

void add_row(ThreadRow& sum, ThreadRow row) {
    if (!is_measured(sum)) std::swap(sum, row);
    if (is_measured(row)) {
        add_known(sum.cpu_s, row.cpu_s);
        add_known(sum.page_faults, row.page_faults);
        add_known(sum.context_switches, row.context_switches);
        add_known(sum.preempted_s, row.preempted_s);
        add_counts(sum.events, row.events);
        sum.coverage = std::min(sum.coverage, row.coverage);
    }
    if (row.work_s() > sum.work_s() && row.cpu >= 0) sum.cpu = row.cpu;
    sum.calls += row.calls;
    sum.seconds.add(row.seconds);
    sum.migrations += row.migrations;
}

/// Merges two lists that are sorted by thread number. Different threads can share a number; such rows are paired with
/// the other list's in order.
void add_rows(std::vector<ThreadRow>& sum, std::vector<ThreadRow> rows) {
    const auto known = static_cast<std::ptrdiff_t>(sum.size());
    std::ptrdiff_t next = 0;
    for (ThreadRow& row : rows) {
        const auto end = sum.begin() + known;
        const auto match = std::ranges::lower_bound(sum.begin() + next, end, row.thread, {}, &ThreadRow::thread);
        next = match - sum.begin();
        if (match != end && match->thread == row.thread) {
            add_row(*match, std::move(row));
            ++next;
        } else {
            sum.push_back(std::move(row));
        }
    }
    std::ranges::inplace_merge(sum, sum.begin() + known, {}, &ThreadRow::thread);
}

void add_sockets(std::vector<profile::SocketRow>& sum, std::vector<profile::SocketRow> rows) {
    for (auto& row : rows) {
        const auto match = std::ranges::find(sum, row.socket, &profile::SocketRow::socket);
        if (match == sum.end()) {
            sum.push_back(std::move(row));
        } else {
            add_counts(match->events, row.events);
        }
    }
}

void add_calls(Times& sum, const Times& other) {
    if (other.shortest_s) sum.shortest_s = std::min(sum.shortest_s.value_or(INFINITY), *other.shortest_s);
    sum.longest_s = std::max(sum.longest_s, other.longest_s);
    if (!sum.mean_s) {
        sum.mean_s = other.mean_s;
    } else if (other.mean_s && other.timed_calls > 0) {
        const auto added = static_cast<double>(other.timed_calls);
        *sum.mean_s += (*other.mean_s - *sum.mean_s) * added / (added + static_cast<double>(sum.timed_calls));
    }
    sum.calls += other.calls;
    sum.timed_calls += other.timed_calls;
    sum.open = sum.open || other.open;
    sum.open_calls += other.open_calls;
    sum.untimed += other.untimed;
}

void add_durations(Times& sum, const Times& other) {
    sum.wall_s += other.wall_s;
    sum.team_s.add(other.team_s);
    sum.fork_s += other.fork_s;
    sum.join_s += other.join_s;
    sum.sync_s += other.sync_s;
    sum.solo_s += other.solo_s;
    sum.open_s += other.open_s;
    sum.mpi_s += other.mpi_s;
    sum.overhead_s += other.overhead_s;
}

ThreadRow calls_only(const ThreadRow& row) {
    ThreadRow bare;
    bare.thread = row.thread;
    bare.cpu = row.cpu;
    bare.calls = row.calls;
    bare.events.resize(row.events.size());
    return bare;
}

ProcessPart without_events(const ProcessPart& part) {
    ProcessPart bare{part.process, part.times, part.threads, {}};
    for (ThreadRow& row : bare.threads) row.events.clear();
    return bare;
}

/// Sums lists of counts, element by element. The total is unknown if no list was added.
class CountSum {
public:
    void add(std::span<const Count> terms) {
        if (sum_) return add_counts(*sum_, terms);
        sum_.emplace(terms.begin(), terms.end());
    }

    void add_threads(std::span<const ThreadRow> rows) {
        for (const ThreadRow& row : rows) {
            if (is_measured(row)) add(row.events);
        }
    }

    [[nodiscard]] std::vector<Count> total(std::size_t events) const {
        return sum_.value_or(std::vector<Count>(events));
    }

private:
    std::optional<std::vector<Count>> sum_;
};

/// A socket's counts, scaled up as estimates if the rank that counted them left the region well before another.
std::vector<Count> over_longest_time(const SocketCounts& socket) {
    constexpr double nearly_all = 0.99;
    std::vector<Count> counts = socket.row->events;
    const double share = socket.part->times.wall_s / socket.longest_s;
    if (!(share < nearly_all)) return counts;
    for (Count& count : counts)
        count = count.value && share > 0 ? Count{*count.value / share, count.coverage * share} : Count{};
    return counts;
}

}  // namespace

std::vector<Count> sum_events(std::span<const ThreadRow> rows, std::size_t events) {
    CountSum sum;
    sum.add_threads(rows);
    return sum.total(events);
}

ProcessPart to_part(profile::Region& region, std::size_t process) {
    ProcessPart part{process, {}, std::move(region.threads), {}};
    if (!std::ranges::is_sorted(part.threads, {}, &ThreadRow::thread)) {
        std::ranges::stable_sort(part.threads, {}, &ThreadRow::thread);
    }
    if (region.recursive) {
        part.times.calls = region.calls;
        part.times.open = region.open;
        for (ThreadRow& row : part.threads) row = calls_only(row);
        return part;
    }
    part.sockets = std::move(region.sockets);
    part.times = {region, region.calls};
    return part;
}

void add_part(ProcessPart& sum, ProcessPart other, RegionKind kind, const profile::Process& process) {
    add_calls(sum.times, other.times);
    add_durations(sum.times, other.times);
    add_rows(sum.threads, std::move(other.threads));
    add_sockets(sum.sockets, std::move(other.sockets));
    // Calls under different parents may have run concurrently on different threads, so the summed time may be too
    // large.
    if (core::region_kinds[kind].timed_by == core::TimedBy::busiest_thread && !sum.threads.empty()) {
        sum.times.calls = std::ranges::max_element(sum.threads, {}, &ThreadRow::calls)->calls;
        sum.times.wall_s = std::ranges::max_element(sum.threads, {}, &ThreadRow::work_s)->work_s();
    } else if (process.wall_s > 0) {
        sum.times.wall_s = std::min(sum.times.wall_s, process.wall_s);
    }
    if (process.wall_s > 0)
        sum.times.open_s = std::min(sum.times.open_s, std::max(0.0, process.wall_s - sum.times.wall_s));
}

void add_part(Region& region, std::size_t group, ProcessPart part, const profile::Process& process) {
    std::vector<ProcessPart>& parts = measurement_for(region.measurements, group).parts;
    if (parts.empty() || parts.back().process != part.process) {
        parts.push_back(std::move(part));
    } else {
        add_part(parts.back(), std::move(part), region.site.kind, process);
    }
}

std::vector<ProcessPart> parts_over_groups(const Report& report, const Region& region) {
    std::map<std::size_t, ProcessPart> by_process;
    for (const Measurement& measurement : region.measurements) {
        for (const ProcessPart& part : measurement.parts) {
            const auto sum = by_process.find(part.process);
            if (sum == by_process.end()) {
                by_process.emplace(part.process, without_events(part));
            } else if (!region.site.traits().is_whole_life()) {
                add_part(sum->second, without_events(part), region.site.kind, report.sources[part.process].process);
            }
        }
    }
    std::vector<ProcessPart> parts;
    parts.reserve(by_process.size());
    for (auto& [process, part] : by_process) parts.push_back(std::move(part));
    return parts;
}

MergedTimes merge_processes(std::span<const ProcessPart> parts) {
    const ProcessPart& longest =
        *std::ranges::max_element(parts, {}, [](auto& part) { return part.times.wall_so_far_s(); });
    const ProcessPart& slowest = *std::ranges::max_element(parts, {}, [](auto& part) { return part.times.useful_s(); });
    MergedTimes merged;
    add_durations(merged, longest.times);
    merged.mpi_s = 0;
    merged.processes = parts.size();
    merged.slowest = slowest.process;
    merged.least_wall_s = longest.times.wall_so_far_s();
    merged.least_useful_s = merged.most_useful_s = slowest.times.useful_s();
    for (const ProcessPart& part : parts) {
        add_calls(merged, part.times);
        merged.threads = std::max(merged.threads, part.threads.size());
        merged.least_wall_s = std::min(merged.least_wall_s, part.times.wall_so_far_s());
        merged.mean_wall_s += part.times.wall_so_far_s();
        merged.least_useful_s = std::min(merged.least_useful_s, part.times.useful_s());
        merged.mpi_s += part.times.mpi_s / static_cast<double>(parts.size());
        merged.mean_useful_s += part.times.useful_s() / static_cast<double>(parts.size());
    }
    merged.mean_wall_s /= static_cast<double>(parts.size());
    return merged;
}

std::vector<Count> with_metrics(const LabelledGroup& labelled, std::vector<Count> events, double time_s,
                                const profile::Machine& machine) {
    // An infinite time is an unknown one, and would turn every rate into 0.
    const auto metrics = labelled.formulas->evaluate(events, std::isfinite(time_s) ? time_s : NAN, machine);
    events.insert(events.end(), metrics.begin(), metrics.end());
    return events;
}

std::vector<SocketCounts> distinct_sockets(const Measurement& measurement, const Report& report) {
    const auto merit = [](const ProcessPart& part, const profile::SocketRow& row) {
        return std::pair(std::ranges::count_if(row.events, [](const Count& count) { return count.value.has_value(); }),
                         part.times.wall_s);
    };
    std::map<std::pair<std::string_view, int>, SocketCounts> by_socket;
    for (const ProcessPart& part : measurement.parts) {
        const std::string_view host = report.sources[part.process].machine.host;
        for (const auto& row : part.sockets) {
            SocketCounts& kept = by_socket[{host, row.socket}];
            kept.longest_s = std::max(kept.longest_s, part.times.wall_s);
            if (kept.part == nullptr || merit(part, row) > merit(*kept.part, *kept.row))
                kept = {&part, &row, kept.longest_s};
        }
    }
    std::vector<SocketCounts> sockets;
    sockets.reserve(by_socket.size());
    for (const auto& [place, counts] : by_socket) sockets.push_back(counts);
    return sockets;
}

void compute_totals(Measurement& measurement, const Report& report) {
    const LabelledGroup& labelled = report.groups[measurement.group];
    const std::size_t count = labelled.group.events.size();
    measurement.times = merge_processes(measurement.parts);

    CountSum over_threads;
    for (const ProcessPart& part : measurement.parts) over_threads.add_threads(part.threads);
    CountSum over_sockets;
    for (const SocketCounts& socket : distinct_sockets(measurement, report))
        over_sockets.add(over_longest_time(socket));

    std::vector<Count> events = over_threads.total(count);
    const std::vector<Count> socket_events = over_sockets.total(count);
    for (std::size_t i = 0; i < count; ++i) {
        if (labelled.socket_wide[i]) events[i] = socket_events[i];
    }
    const profile::Machine& machine = report.sources[measurement.times.slowest].machine;
    measurement.values = with_metrics(labelled, std::move(events), measurement.times.wall_s, machine);
}

void compute_totals(Region& region, const Report& report) {
    double calls = 0;
    for (Measurement& measurement : region.measurements) {
        compute_totals(measurement, report);
        calls += static_cast<double>(measurement.times.calls);
    }
    region.times = region.measurements.size() == 1 ? region.measurements.front().times
                                                   : merge_processes(parts_over_groups(report, region));
    if (auto slowest = region.other_constructs.extract(region.times.slowest))
        region.constructs = profile::merged(std::move(slowest.mapped()));
    if (region.site.traits().is_whole_life() || calls == 0) return;
    for (Measurement& measurement : region.measurements)
        measurement.share = static_cast<double>(measurement.times.calls) / calls;
}

Measurement& measurement_for(std::vector<Measurement>& measurements, std::size_t group) {
    auto found = std::ranges::lower_bound(measurements, group, {}, &Measurement::group);
    if (found == measurements.end() || found->group != group) {
        found = measurements.emplace(found);
        found->group = group;
    }
    return *found;
}

}  // namespace likwid_auto::report
