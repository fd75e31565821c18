#include "tools/collector/builder/region_builder.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "core/record/event_value.h"

namespace likwid_auto::collector {
namespace {

using core::LaunchTotals;
using core::ThreadTotals;

template <typename Totals>
struct Sum {
    Totals totals;
    std::vector<core::CounterTotals> counters;
    int cpu = -1;

    void add(const Totals& more, const std::vector<core::CounterTotals>& more_counters, int last_cpu) {
        totals.add(more);
        counters.resize(more_counters.size());
        for (std::size_t i = 0; i < counters.size(); ++i) counters[i].add(more_counters[i]);
        if (last_cpu >= 0) cpu = last_cpu;
    }
};

struct ThreadKey {
    std::uint32_t number;
    bool by_creation;

    bool operator<(const ThreadKey& other) const {
        return std::tie(number, by_creation) < std::tie(other.number, other.by_creation);
    }
};

/// All rows of one context and group.
struct Rows {
    std::map<std::pair<ThreadKey, std::uint32_t>, Sum<ThreadTotals>> threads;  // By thread and team size.
    std::map<std::uint32_t, LaunchTotals> launches;                            // By team size.
    Sum<LaunchTotals> sockets;
    bool open = false;
};

using RowsByRegion = std::map<std::pair<std::uint32_t, std::uint8_t>, Rows>;

RowsByRegion sort_rows(const RecordCopy& record) {
    RowsByRegion regions;
    for (const auto& row : record.thread_rows) {
        if (row.totals.calls == 0 && !row.open) continue;
        Rows& rows = regions[{row.key.context, row.key.group}];
        rows.open = rows.open || row.open;
        if (row.totals.calls == 0) continue;
        rows.threads[{{row.key.thread, row.key.by_creation != 0}, row.key.team_size}].add(row.totals, row.counters,
                                                                                          row.cpu);
    }
    for (const auto& row : record.launch_rows) {
        if (row.totals.calls != 0)
            regions[{row.key.context, row.key.group}].launches[row.key.team_size].add(row.totals);
    }
    for (const auto& row : record.socket_rows) {
        if (row.totals.calls != 0) regions[{row.key.context, row.key.group}].sockets.add(row.totals, row.counters, -1);
    }
    return regions;
}

profile::Count to_count(core::EventValue value) {
    return std::isnan(value.value) ? profile::Count{} : profile::Count{value.value, value.coverage};
}

/// While the program runs, or after it was killed, a thread can be a call ahead of the launches, or behind.
double closing_wait(const ThreadTotals& member, const LaunchTotals& launches) {
    if (launches.calls == 0) return 0;
    const bool one_ahead = member.calls == launches.calls + 1;
    const auto span = static_cast<double>(one_ahead ? core::elapsed(member.last_span, member.span) : member.span);
    const double share = one_ahead ? 1 : static_cast<double>(member.calls) / static_cast<double>(launches.calls);
    return std::max(0.0, static_cast<double>(launches.duration) * share - span);
}

class RegionBuilder {
public:
    RegionBuilder(const core::Plan& plan, const RunFacts& run, core::SiteKind kind, const Rows& rows,
                  profile::Region& region)
        : plan_(plan), run_(run), kind_(kind), rows_(rows), region_(region) {}

    void build() {
        region_.open = rows_.open;
        add_threads();
        if (kind_ == core::SiteKind::parallel) {
            add_launches();
        } else {
            add_calls_of_threads();
        }
        if (kind_ == core::SiteKind::program) describe_program();
        if (!region_.recursive) add_sockets();
    }

private:
    [[nodiscard]] double seconds(std::uint64_t ticks) const {
        return static_cast<double>(ticks) * run_.seconds_per_tick;
    }

    [[nodiscard]] profile::ThreadRow thread_row(ThreadKey key, const Sum<ThreadTotals>& sum, double closing_s) const {
        const ThreadTotals& totals = sum.totals;
        profile::ThreadRow row;
        row.thread = static_cast<int>(key.number);
        row.cpu = sum.cpu;
        row.calls = totals.calls;
        row.work_s = seconds(totals.work);
        row.barrier_s = seconds(totals.barrier);
        row.closing_s = closing_s;
        row.lock_s = seconds(totals.lock);
        row.migrations = totals.migrations;
        row.cpu_s = to_count(core::os_value(totals, totals.cpu_ns)).value;
        if (row.cpu_s) *row.cpu_s *= 1e-9;
        row.page_faults = to_count(core::os_value(totals, totals.page_faults)).value;
        row.context_switches = to_count(core::os_value(totals, totals.context_switches)).value;
        const core::PlannedGroup& group = plan_.groups[region_.group];
        std::vector<core::EventValue> values(group.event_count);
        core::event_values(group, totals, sum.counters, values);
        std::ranges::transform(values, std::back_inserter(row.events), to_count);
        return row;
    }

    /// Adds one thread's part to the team's means, and returns its closing wait.
    double add_to_team(const ThreadTotals& member, std::uint32_t team_size) {
        const auto launches = rows_.launches.find(team_size);
        if (team_size == 0 || launches == rows_.launches.end()) return 0;
        const double closing_s = closing_wait(member, launches->second) * run_.seconds_per_tick;
        // The region's own times leave out a call that has not ended.
        const double ended =
            std::min(1.0, seconds(launches->second.duration) / std::max(seconds(member.span) + closing_s, 1e-12));
        const double weight = ended / team_size;
        region_.team_work_s += weight * seconds(member.work);
        region_.team_lock_s += weight * seconds(member.lock);
        region_.imbalance_s += weight * (seconds(member.barrier) + closing_s);
        region_.fork_s += weight * seconds(core::elapsed(member.work + member.barrier + member.lock, member.span));
        return closing_s;
    }

    void add_threads() {
        std::map<ThreadKey, std::pair<Sum<ThreadTotals>, double>> threads;
        for (const auto& [key, part] : rows_.threads) {
            auto& [sum, closing_s] = threads[key.first];
            if (region_.recursive) {  // The call around it has its times and counts.
                sum.add({.calls = part.totals.calls, .extremes = {}},
                        std::vector<core::CounterTotals>(part.counters.size()), part.cpu);
                continue;
            }
            sum.add(part.totals, part.counters, part.cpu);
            closing_s += add_to_team(part.totals, key.second);
        }
        for (const auto& [key, thread] : threads) {
            region_.threads.push_back(thread_row(key, thread.first, thread.second));
            region_.overhead_s = std::max(region_.overhead_s, seconds(thread.first.totals.overhead));
        }
    }

    void set_call_lengths(const core::Extremes& extremes, std::uint64_t total, std::uint64_t calls) {
        if (calls == 0) return;
        region_.shortest_s = seconds(extremes.shortest);
        region_.mean_s = seconds(total) / static_cast<double>(calls);
        region_.longest_s = seconds(extremes.longest);
    }

    void add_launches() {
        LaunchTotals all;
        for (const auto& [team_size, launches] : rows_.launches) all.add(launches);
        region_.calls = all.calls;
        if (region_.recursive) return;
        region_.wall_s = seconds(all.wall);
        region_.join_s = std::min(seconds(all.join), region_.imbalance_s);
        set_call_lengths(all.extremes, all.duration, all.calls);
    }

    void add_calls_of_threads() {
        ThreadTotals all;
        for (const auto& [key, sum] : rows_.threads) {
            all.add(sum.totals);
            region_.calls = std::max(region_.calls, sum.totals.calls);
            region_.wall_s = std::max(region_.wall_s, seconds(sum.totals.work));
        }
        if (kind_ != core::SiteKind::program) set_call_lengths(all.extremes, all.work, all.calls);
        if (kind_ != core::SiteKind::thread) return;
        region_.calls = all.calls;
        region_.wall_s = seconds(all.span);
    }

    void describe_program() {
        region_.calls = 1;
        region_.wall_s = run_.wall_s;
        if (!run_.exited) {  // The threads that have ended are only a part, so their sums would mislead.
            region_.threads.assign(1, {});
            region_.threads[0].calls = 1;
            region_.threads[0].work_s = run_.wall_s;
            region_.threads[0].events.resize(plan_.groups[region_.group].event_count);
        } else if (!region_.threads.empty() && region_.threads[0].thread == 0) {
            region_.threads[0].work_s = std::min(run_.wall_s, region_.threads[0].work_s + run_.before_measuring_s);
        }
    }

    /// A socket's event is the sum of its counters, and unknown if any of them is.
    void add_sockets() {
        const LaunchTotals& read = rows_.sockets.totals;
        std::map<int, std::map<std::size_t, core::EventValue>> sockets;
        std::size_t index = 0;
        for (const auto& counter : std::span(plan_.socket_counters.data(), plan_.socket_counter_count)) {
            if (counter.group != region_.group) continue;
            core::EventValue part;
            if (read.calls != 0)
                part = core::counter_value(rows_.sockets.counters[index++], read.calls, read.skipped_calls);
            core::EventValue& sum =
                sockets[counter.socket].try_emplace(counter.event, core::EventValue{0, 1}).first->second;
            sum = {sum.value + part.value * counter.scale, std::min(sum.coverage, part.coverage)};
        }
        for (const auto& [socket, events] : sockets) {
            profile::SocketRow row{socket, std::vector<profile::Count>(plan_.groups[region_.group].event_count)};
            for (const auto& [event, value] : events)
                row.events.at(event) = to_count(kind_ == core::SiteKind::program ? over_whole_run(value) : value);
            region_.sockets.push_back(std::move(row));
        }
    }

    /// The counters were opened at the first region, and the program's row is for all of its time.
    [[nodiscard]] core::EventValue over_whole_run(core::EventValue value) const {
        const double counted = 1 - run_.before_measuring_s / run_.wall_s;
        if (counted > 0.999) return value;
        return counted < 0.05 ? core::EventValue{} : core::EventValue{value.value / counted, value.coverage * counted};
    }

    const core::Plan& plan_;
    const RunFacts& run_;
    core::SiteKind kind_;
    const Rows& rows_;
    profile::Region& region_;
};

}  // namespace

std::vector<profile::Region> build_regions(const RecordCopy& record, const core::Plan& plan, const RunFacts& run) {
    RowsByRegion rows_by_region = sort_rows(record);
    const auto kind_of = [&](std::uint32_t context) {
        return record.sites[record.contexts[context - 1].site - 1].entry.kind;
    };
    if (!record.contexts.empty() && kind_of(1) == core::SiteKind::program) {
        for (std::uint8_t group = 0; group < plan.group_count; ++group) rows_by_region[{1, group}];
    }

    std::vector<profile::Region> regions;
    regions.reserve(rows_by_region.size());
    for (const auto& [key, rows] : rows_by_region) {
        const core::ContextEntry& context = record.contexts[key.first - 1];
        profile::Region& region = regions.emplace_back();
        region.context = static_cast<int>(key.first);
        if (context.parent != 0) region.parent = static_cast<int>(context.parent);
        region.in_team = context.in_team != 0;
        region.recursive = context.recursive != 0;
        region.group = key.second;
        RegionBuilder(plan, run, kind_of(key.first), rows, region).build();
    }
    return regions;
}

}  // namespace likwid_auto::collector
