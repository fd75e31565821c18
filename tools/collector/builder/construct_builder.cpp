#include "tools/collector/builder/construct_builder.h"

#include <algorithm>
#include <map>
#include <set>

namespace likwid_auto::collector {
namespace {

using core::Activity;
using core::Category;
using core::ConstructFamily;
using profile::Construct;

/// The passes of a stretch by teams of one size.
struct Passes {
    std::uint64_t calls = 0;
    double excess_s = 0;                     // See core::ConstructRow.
    std::map<std::uint32_t, double> busy_s;  // By thread.
    double wait_s = 0;                       // Summed over the threads.
};

/// All calls of a context by teams of one size.
struct Team {
    core::LaunchTotals launches;
    std::map<std::uint32_t, core::ThreadTotals> members;
    std::map<std::uint32_t, Passes> inner;  // By construct.
    std::set<std::uint32_t> last_constructs;
    Passes last;  // The stretch that ends in the closing barrier.
};

struct ContextRows {
    std::map<std::uint32_t, Team> teams;  // By size.
    std::vector<Construct> constructs;
    /// Its threads also wait for tasks or in inner teams, so their busy times do not tell why they wait.
    bool has_other_waits = false;
};

class ConstructBuilder {
public:
    ConstructBuilder(const RecordCopy& record, const std::vector<Construct>& named, const RunFacts& run)
        : named_(named), run_(run) {
        for (const ConstructRowCopy& row : record.construct_rows) {
            const std::uint32_t context = record.constructs[row.construct - 1].entry.context;
            const Construct& construct = named[row.construct - 1];
            if (construct.traits().family >= ConstructFamily::gap || row.calls + row.time + row.wait == 0) continue;
            if (!construct.is(ConstructFamily::stretch)) {
                add_sums(contexts_[context], construct, row);
            } else if (record.contexts[context - 1].recursive == 0 && row.team_size != 0) {
                add_passes(contexts_[context].teams[row.team_size], construct, row);
            }
        }
        for (const auto& row : record.thread_rows) {
            if (Team* team = team_of(row.key)) team->members[row.key.thread].add(row.totals);
        }
        for (const auto& row : record.launch_rows) {
            if (Team* team = team_of(row.key)) team->launches.add(row.totals);
            for (std::uint32_t at = record.contexts[row.key.context - 1].parent; at != 0 && row.key.team_size > 1;
                 at = record.contexts[at - 1].parent) {
                if (std::exchange(contexts_[at].has_other_waits, true)) break;
            }
        }
    }

    /// `regions` are those of one context.
    void add_to(std::span<profile::Region> regions) {
        const auto found = contexts_.find(static_cast<std::uint32_t>(regions.front().context));
        if (found == contexts_.end()) return;
        ContextRows& rows = found->second;
        double wait_s = 0;
        double imbalance_s = 0;
        for (auto& [size, team] : rows.teams) {
            for (Construct& stretch : stretches_of(team, size)) {
                if (rows.has_other_waits) stretch.imbalance_s = stretch.wait_s;
                wait_s += stretch.wait_s;
                imbalance_s += stretch.imbalance_s;
                if (is_worth_a_row(stretch, team)) rows.constructs.push_back(std::move(stretch));
            }
        }
        for (profile::Region& region : regions) {
            const double runtimes_s = wait_s > 0 ? region.team_s[Category::imbalance] * (1 - imbalance_s / wait_s) : 0;
            region.sync_s = std::max(0.0, runtimes_s - region.join_s);
        }
        regions.front().constructs = profile::merged(std::move(rows.constructs));
    }

private:
    Team* team_of(const core::RowKey& key) {
        const auto context = contexts_.find(key.context);
        if (context == contexts_.end()) return nullptr;
        const auto team = context->second.teams.find(key.team_size);
        return team == context->second.teams.end() ? nullptr : &team->second;
    }

    void add_sums(ContextRows& rows, Construct construct, const ConstructRowCopy& row) const {
        construct.calls = row.calls;
        construct.estimated = row.is_estimate;
        construct.wait_s = run_.seconds(row.wait);
        construct.time_s = construct.is(ConstructFamily::task) ? run_.seconds(row.time) : construct.wait_s;
        rows.has_other_waits = rows.has_other_waits || construct.is(ConstructFamily::task);
        rows.constructs.push_back(std::move(construct));
    }

    void add_passes(Team& team, const Construct& construct, const ConstructRowCopy& row) const {
        if (construct.ends_region) team.last_constructs.insert(row.construct);
        Passes& passes = construct.ends_region ? team.last : team.inner[row.construct];
        const std::uint64_t wait = row.team_size == 1 ? 0 : row.wait;
        passes.calls += row.thread == 0 ? row.calls : 0;
        passes.excess_s += run_.seconds(row.excess);
        passes.busy_s[row.thread] += run_.seconds(core::elapsed(wait, row.time));
        passes.wait_s += run_.seconds(wait);
    }

    /// The last stretch has no times in the record. They are what the inner ones leave of the region's.
    void derive_last_stretch(Team& team, std::uint32_t size) const {
        for (const auto& [thread, totals] : team.members) {
            const auto times = core::member_times(totals, team.launches, size, run_.seconds_per_tick);
            const double wait_s = times[Activity::barrier] + times[Activity::closing];
            team.last.wait_s += wait_s;
            team.last.busy_s[thread] = times.sum() - wait_s;
        }
        for (const auto& [construct, passes] : team.inner) {
            team.last.wait_s = std::max(0.0, team.last.wait_s - passes.wait_s);
            for (const auto& [thread, busy_s] : passes.busy_s)
                team.last.busy_s[thread] = std::max(0.0, team.last.busy_s[thread] - busy_s);
        }
    }

    static Construct with_times(Construct stretch, Passes& passes, std::uint32_t size) {
        double mean_busy_s = 0;
        stretch.primary_s = passes.busy_s[0];
        stretch.longest_s = stretch.primary_s + passes.excess_s;
        for (const auto& [thread, busy_s] : passes.busy_s) {
            mean_busy_s += busy_s / size;
            stretch.longest_s = std::max(stretch.longest_s, busy_s);
        }
        stretch.calls = passes.calls;
        stretch.wait_s = passes.wait_s / size;
        stretch.time_s = mean_busy_s + stretch.wait_s;
        stretch.imbalance_s = std::clamp(stretch.longest_s - mean_busy_s, 0.0, stretch.wait_s);
        stretch.longest_s = mean_busy_s + stretch.imbalance_s;
        return stretch;
    }

    std::vector<Construct> stretches_of(Team& team, std::uint32_t size) const {
        std::vector<Construct> stretches;
        for (auto& [construct, passes] : team.inner)
            stretches.push_back(with_times(named_[construct - 1], passes, size));
        if (team.last_constructs.empty()) return stretches;
        derive_last_stretch(team, size);
        Construct last = named_[*team.last_constructs.begin() - 1];
        const auto is_same = [&](std::uint32_t construct) { return named_[construct - 1].name == last.name; };
        // Only the sum over the ways in which the region ends is known.
        if (!std::ranges::all_of(team.last_constructs, is_same))
            last = {.name = std::string(profile::last_stretch_name), .ends_region = true};
        stretches.push_back(with_times(last, team.last, size));
        return stretches;
    }

    /// After its last inner barrier, a region often does nothing but end.
    [[nodiscard]] bool is_worth_a_row(const Construct& stretch, const Team& team) const {
        constexpr double least_share = 0.01;
        return !stretch.ends_region || stretch.kind != core::ConstructKind::stretch || team.inner.empty() ||
               stretch.longest_s >= least_share * run_.seconds(team.launches.duration);
    }

    const std::vector<Construct>& named_;
    const RunFacts& run_;
    std::map<std::uint32_t, ContextRows> contexts_;
};

}  // namespace

void add_constructs(const RecordCopy& record, const std::vector<Construct>& named, const RunFacts& run,
                    std::vector<profile::Region>& regions) {
    ConstructBuilder builder(record, named, run);
    for (auto first = regions.begin(); first != regions.end();) {
        const auto last =
            std::find_if(first, regions.end(), [&](const auto& region) { return region.context != first->context; });
        builder.add_to({first, last});
        first = last;
    }
}

}  // namespace likwid_auto::collector
