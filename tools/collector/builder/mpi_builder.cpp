#include "tools/collector/builder/mpi_builder.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace likwid_auto::collector {
namespace {

using core::MpiCaller;

std::uint64_t mpi_ticks_of(const RecordCopy& record, MpiCaller caller) {
    std::uint64_t sum = 0;
    for (const MpiRowCopy& row : record.mpi.rows) sum += row.key.caller == caller ? row.time : 0;
    return sum;
}

profile::MpiRow stored_row(const MpiRowCopy& row, const profile::Construct& place, const RunFacts& run) {
    const core::MpiFunction& function = core::mpi_functions[row.key.function];
    const double time_s = run.seconds(row.time);
    return {{"MPI_" + std::string(function.name()), place.name, place.file, place.line, row.calls, time_s, row.bytes,
             row.key.known, function.is_local() ? 0 : run.seconds(row.sure_wait), function.is_local() ? 0 : time_s,
             row.key.is_estimate != 0},
            row.key.channel};
}

/// Threads and contexts are added up.
std::vector<profile::MpiRow> stored_rows(const RecordCopy& record, const std::vector<profile::Construct>& places,
                                         const RunFacts& run) {
    std::vector<profile::MpiRow> rows;
    std::map<std::tuple<std::uint16_t, std::string_view, std::string_view, std::uint16_t>, std::size_t> indices;
    for (const MpiRowCopy& row : record.mpi.rows) {
        if (row.calls == 0) continue;
        const profile::Construct& place = places[row.key.construct - 1];
        const auto [index, is_new] =
            indices.try_emplace({row.key.function, place.name, place.file, row.key.channel}, rows.size());
        if (is_new) {
            rows.push_back(stored_row(row, place, run));
        } else {
            rows[index->second].add(stored_row(row, place, run));
        }
    }
    return rows;
}

profile::MpiChannel stored_channel(const MpiChannelCopy& channel, const RunFacts& run) {
    constexpr std::uint64_t exact_in_json = (std::uint64_t{1} << 53) - 1;
    profile::MpiChannel stored{channel.id & exact_in_json, channel.members, channel.calls, channel.overlapped, {}};
    for (const auto& [number, ticks, end] : channel.kept)
        stored.kept.push_back({number, static_cast<std::uint64_t>(std::llround(run.seconds(ticks) * 1e9))});
    return stored;
}

void add_to_regions(const RecordCopy& record, const RunFacts& run, std::vector<profile::Region>& regions) {
    constexpr std::uint32_t program = 1;
    const auto is_thread = [&](std::uint32_t context) {
        return record.sites[record.contexts[context - 1].site - 1].entry.kind == core::RegionKind::thread;
    };
    std::map<std::uint32_t, std::map<std::uint32_t, std::uint64_t>> ticks;  // By context and thread.
    for (const MpiRowCopy& row : record.mpi.rows) {
        std::uint32_t context = record.constructs[row.key.construct - 1].entry.context;
        for (; context > program; context = is_thread(context) ? 0 : record.contexts[context - 1].parent)
            ticks[context][row.key.thread] += row.time;
        ticks[program][row.key.thread] += row.time;
    }
    std::optional<int> last_context;
    for (profile::Region& region : regions) {
        const auto found = ticks.find(static_cast<std::uint32_t>(region.context));
        // A whole life is stored once for each group.
        const bool is_repeat =
            std::exchange(last_context, region.context) == region.context && !region.site.traits().is_whole_life();
        if (found == ticks.end() || is_repeat || region.recursive || region.site.traits().on_device()) continue;
        for (const auto& [thread, of_thread] : found->second)
            region.mpi_s = std::max(region.mpi_s, run.seconds(of_thread));
    }
}

}  // namespace

std::uint64_t main_thread_mpi_ticks(const RecordCopy& record) { return mpi_ticks_of(record, MpiCaller::main_thread); }

void add_mpi(const RecordCopy& record, const std::vector<profile::Construct>& places, const KeptContexts& kept,
             const RunFacts& run, profile::Profile& profile) {
    if (record.mpi.rows.empty()) return;
    profile::Mpi& mpi = profile.mpi.emplace();
    mpi.rank = static_cast<int>(record.mpi.rank);
    mpi.size = static_cast<int>(record.mpi.size);
    mpi.was_paused = record.paused_ns != 0;
    mpi.rows = stored_rows(record, places, run);
    for (const MpiChannelCopy& channel : record.mpi.channels) mpi.channels.push_back(stored_channel(channel, run));
    std::uint64_t open_in_team = 0;
    for (const MpiRowCopy& row : record.mpi.rows) {
        if (row.open_for == 0) continue;
        if (row.key.caller == MpiCaller::team_member) open_in_team = std::max(open_in_team, row.open_for);
        const profile::MpiRow call = stored_row(row, places[row.key.construct - 1], run);
        mpi.open_calls.push_back({call.function, call.caller,
                                  kept[record.constructs[row.key.construct - 1].entry.context],
                                  run.seconds(row.open_for)});
    }
    mpi.main_thread_s = run.seconds(main_thread_mpi_ticks(record));
    mpi.other_threads_s = run.seconds(mpi_ticks_of(record, MpiCaller::other_thread));
    mpi.teams_s = run.seconds(record.mpi.team_ticks + open_in_team);
    add_to_regions(record, run, profile.regions);
    // The launcher's variables name the files. Without any, MPI's own number still tells the ranks of a job apart.
    if (!profile.process.rank && mpi.size > 1) profile.process.rank = mpi.rank;
}

}  // namespace likwid_auto::collector
