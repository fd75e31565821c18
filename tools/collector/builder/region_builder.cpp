#include "tools/collector/builder/region_builder.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <set>

namespace likwid_auto::collector {
namespace {

using core::Activity;
using core::LaunchTotals;
using core::ThreadTotals;
using core::TimedBy;
using profile::to_count;
using ActivityTimes = core::PerActivity<double>;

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

/// A thread's number, and whether that is its order of creation.
using ThreadKey = std::pair<std::uint32_t, bool>;

/// All rows of one context and group.
struct Rows {
    std::map<std::pair<ThreadKey, std::uint32_t>, Sum<ThreadTotals>> threads;  // By thread and team size.
    std::map<std::uint32_t, LaunchTotals> launches;                            // By team size.
    Sum<LaunchTotals> sockets;
    std::map<ThreadKey, core::LifeTotals> lives;
    std::map<ThreadKey, std::uint64_t> open_for;  // The ticks of each thread's longest open call.
    std::uint64_t open_calls = 0;
    std::uint32_t open_team = 0;
};

using RowsByRegion = std::map<std::pair<std::uint32_t, std::uint8_t>, Rows>;

RowsByRegion sort_rows(const RecordCopy& record) {
    RowsByRegion regions;
    for (const auto& row : record.thread_rows) {
        if (row.totals.calls == 0 && !row.open) continue;
        Rows& rows = regions[{row.key.context, row.key.group}];
        if (row.open) {
            std::uint64_t& longest = rows.open_for[{row.key.thread, row.key.by_creation != 0}];
            longest = std::max(longest, row.open_for);
            ++rows.open_calls;
            rows.open_team = std::max(rows.open_team, row.key.team_size);
        }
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
    for (const auto& row : record.life_rows) {  // One row serves all groups.
        for (auto rows = regions.lower_bound({row.key.context, 0});
             rows != regions.end() && rows->first.first == row.key.context; ++rows)
            rows->second.lives[{row.key.thread, row.key.by_creation != 0}].add(row.totals);
    }
    return regions;
}

class RegionBuilder {
public:
    RegionBuilder(const core::Plan& plan, const RunFacts& run, TimedBy timed_by, const Rows& rows,
                  profile::Region& region)
        : plan_(plan), run_(run), timed_by_(timed_by), rows_(rows), region_(region) {}

    void build() {
        add_threads();
        if (timed_by_ == TimedBy::launches) {
            add_launches();
        } else {
            add_calls_of_threads();
        }
        if (timed_by_ == TimedBy::run) describe_program();
        add_open_calls();
        if (!region_.recursive) add_sockets();
    }

private:
    [[nodiscard]] double seconds(std::uint64_t ticks) const { return run_.seconds(ticks); }

    [[nodiscard]] profile::ThreadRow thread_row(ThreadKey key, const Sum<ThreadTotals>& sum,
                                                const ActivityTimes& times) const {
        const ThreadTotals& totals = sum.totals;
        profile::ThreadRow row;
        row.thread = static_cast<int>(key.first);
        row.cpu = sum.cpu;
        row.calls = totals.calls;
        row.seconds = times;
        // The program's row includes the time in teams, whose waits it does not know of. So it tells none from work.
        if (timed_by_ == TimedBy::run) row.seconds = {{times.sum()}};
        row.migrations = totals.migrations;
        const profile::Count cpu_ns = to_count(core::os_value(totals, totals.cpu_ns));
        row.coverage = cpu_ns.coverage;
        row.cpu_s = cpu_ns.value;
        if (row.cpu_s) *row.cpu_s *= 1e-9;
        row.page_faults = to_count(core::os_value(totals, totals.page_faults)).value;
        row.context_switches = to_count(core::os_value(totals, totals.context_switches)).value;
        const core::PlannedGroup& group = plan_.groups[region_.group];
        for (std::size_t event = 0; event < group.event_count; ++event)
            row.events.push_back(to_count(core::event_value(group, event, totals, sum.counters)));
        if (const auto life = rows_.lives.find(key); life != rows_.lives.end()) {
            row.created = key.second;
            describe_life(row, life->second);
        }
        return row;
    }

    void describe_life(profile::ThreadRow& row, const core::LifeTotals& life) const {
        constexpr double nearly_all = 0.95;  // The scheduler is not asked about a brief life.
        if (life.examined != 0 && seconds(life.examined) >= nearly_all * row.seconds.sum())
            row.preempted_s = static_cast<double>(life.preempted_ns) * 1e-9;
        const std::string_view name(life.name.data(), strnlen(life.name.data(), life.name.size()));
        if (name != run_.thread_name) row.name = name;
    }

    /// Adds one thread's part to the team's means, and returns its times.
    ActivityTimes add_to_team(const ThreadTotals& member, std::uint32_t team_size) {
        const auto launches = rows_.launches.find(team_size);
        if (team_size == 0 || launches == rows_.launches.end())
            return core::member_times(member, {}, team_size, run_.seconds_per_tick);
        const auto times = core::member_times(member, launches->second, team_size, run_.seconds_per_tick);
        const double closing_s = times[Activity::closing];
        // The region's own times leave out a call that has not ended.
        const double ended =
            std::min(1.0, seconds(launches->second.duration) / std::max(seconds(member.span) + closing_s, 1e-12));
        const double weight = ended / team_size;
        region_.team_s.add(core::by_category(times), weight);
        region_.fork_s += weight * seconds(core::elapsed(member.ticks.sum(), member.span));
        // A team of one has no closing barrier, so the runtime has all that is left of the call.
        if (team_size == 1) region_.fork_s += seconds(core::elapsed(member.span, launches->second.duration));
        return times;
    }

    void add_threads() {
        std::map<ThreadKey, std::pair<Sum<ThreadTotals>, ActivityTimes>> threads;
        for (const auto& [key, part] : rows_.threads) {
            auto& [sum, times] = threads[key.first];
            if (region_.recursive) {  // The call around it has its times and counts.
                sum.add({.calls = part.totals.calls, .extremes = {}},
                        std::vector<core::CounterTotals>(part.counters.size()), part.cpu);
                continue;
            }
            sum.add(part.totals, part.counters, part.cpu);
            times.add(add_to_team(part.totals, key.second));
        }
        for (const auto& [key, thread] : threads) {
            region_.threads.push_back(thread_row(key, thread.first, thread.second));
            region_.untimed += thread.first.totals.untimed;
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
        LaunchTotals solo;
        for (const auto& [team_size, launches] : rows_.launches) {
            all.add(launches);
            if (team_size == 1) solo = launches;
        }
        region_.calls = all.calls;
        if (region_.recursive) return;
        region_.solo_s = seconds(solo.duration);
        region_.outermost_s = seconds(all.outermost);
        region_.wall_s = seconds(all.wall);
        region_.join_s = std::min(seconds(all.join - solo.join), region_.team_s[core::Category::imbalance]);
        set_call_lengths(all.extremes, all.duration, all.calls);
    }

    void add_calls_of_threads() {
        ThreadTotals all;
        for (const auto& [key, sum] : rows_.threads) {
            all.add(sum.totals);
            region_.calls = std::max(region_.calls, sum.totals.calls);
            region_.wall_s = std::max(region_.wall_s, seconds(sum.totals.ticks.sum()));
        }
        if (timed_by_ != TimedBy::run) set_call_lengths(all.extremes, all.ticks.sum(), all.calls);
        if (timed_by_ != TimedBy::lifetimes) return;
        region_.calls = all.calls;
        region_.wall_s = seconds(all.span);
    }

    void add_open_calls() {
        region_.open = rows_.open_calls != 0;
        region_.open_calls = rows_.open_calls;
        region_.open_team = rows_.open_team;
        if (region_.recursive || timed_by_ == TimedBy::run) return;
        double so_far_s = region_.wall_s;
        for (const auto& [key, ticks] : rows_.open_for) {
            // Threads that have ended may have lived beside this one, so their time is not added to its own.
            double finished_s = timed_by_ == TimedBy::launches ? region_.wall_s : 0;
            if (const auto own = rows_.threads.find({key, 0});
                timed_by_ == TimedBy::busiest_thread && own != rows_.threads.end())
                finished_s = seconds(own->second.totals.ticks.sum());
            so_far_s = std::max(so_far_s, std::min(finished_s + seconds(ticks), run_.wall_s));
        }
        region_.open_s = so_far_s - region_.wall_s;
    }

    void describe_program() {
        region_.calls = 1;
        region_.wall_s = run_.wall_s;
        if (!run_.exited) {  // The threads that have ended are only a part, so their sums would mislead.
            region_.threads.assign(1, {});
            region_.threads[0].calls = 1;
            region_.threads[0].seconds[Activity::work] = run_.wall_s;
            region_.threads[0].events.resize(plan_.groups[region_.group].event_count);
        } else if (!region_.threads.empty() && region_.threads[0].thread == 0) {
            double& work_s = region_.threads[0].seconds[Activity::work];
            work_s = std::min(run_.wall_s, work_s + run_.before_measuring_s);
        }
    }

    void add_sockets() {
        std::map<int, std::set<std::size_t>> events_by_socket;
        for (const auto& counter : plan_.sockets()) {
            if (counter.group == region_.group) events_by_socket[counter.socket].insert(counter.event);
        }
        for (const auto& [socket, events] : events_by_socket) {
            profile::SocketRow row{socket, std::vector<profile::Count>(plan_.groups[region_.group].event_count)};
            for (const std::size_t event : events) {
                const core::EventValue value = core::socket_value(plan_, region_.group, event, socket,
                                                                  rows_.sockets.counters, rows_.sockets.totals);
                row.events.at(event) = to_count(timed_by_ == TimedBy::run ? over_whole_run(value) : value);
            }
            region_.sockets.push_back(std::move(row));
        }
    }

    /// Socket counters open only at the first region, so the program's counts are scaled up to its whole run.
    [[nodiscard]] core::EventValue over_whole_run(core::EventValue value) const {
        const double counted = 1 - run_.before_measuring_s / run_.wall_s;
        if (counted > 0.999) return value;
        return counted < 0.05 ? core::EventValue{} : core::EventValue{value.value / counted, value.coverage * counted};
    }

    const core::Plan& plan_;
    const RunFacts& run_;
    TimedBy timed_by_;
    const Rows& rows_;
    profile::Region& region_;
};

}  // namespace

std::vector<profile::Region> build_regions(const RecordCopy& record, const core::Plan& plan, const RunFacts& run) {
    RowsByRegion rows_by_region = sort_rows(record);
    const auto kind_of = [&](std::uint32_t context) {
        return record.sites[record.contexts[context - 1].site - 1].entry.kind;
    };
    if (!record.contexts.empty() && kind_of(1) == core::RegionKind::program) {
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
        RegionBuilder(plan, run, core::region_kinds[kind_of(key.first)].timed_by, rows, region).build();
    }
    return regions;
}

}  // namespace likwid_auto::collector
