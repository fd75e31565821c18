#include "tools/collector/output/marker_output.h"

#include <algorithm>
#include <map>

#include "core/record/marker_file.h"

namespace likwid_auto::collector {
namespace {

struct Column {
    int cpu = 0;
    std::uint64_t calls = 0;
    double seconds = 0;
    std::vector<core::EventValue> values;
};

struct MarkerRegion {
    const profile::Site* site;
    std::size_t group;
    std::map<std::pair<int, int>, Column> columns;
    std::map<int, std::vector<core::EventValue>> sockets;
};

void add_values(std::vector<core::EventValue>& sums, const std::vector<profile::Count>& counts,
                const profile::Group& group, bool socket_wide) {
    sums.resize(counts.size(), {0});
    for (std::size_t i = 0; i < counts.size(); ++i) {
        const bool belongs_here = group.events[i].socket_wide == socket_wide || !group.events[i].unavailable.empty();
        if (belongs_here) sums[i].add({counts[i].value.value_or(NAN), counts[i].coverage});
    }
}

/// A thread that last ran on none of LIKWID's CPUs is shown where LIKWID would have pinned it.
int position_in(const std::vector<int>& cpus, const profile::ThreadRow& row) {
    const auto found = std::ranges::find(cpus, row.cpu);
    return static_cast<int>(found != cpus.end() ? found - cpus.begin() : row.thread % std::ssize(cpus));
}

void add_region(MarkerRegion& target, const profile::Region& region, const profile::Group& group,
                const std::vector<int>& likwid_cpus) {
    std::pair<int, int> key{-1, 0};  // The second part keeps apart two threads that have one number.
    for (const auto& row : region.threads) {
        key = likwid_cpus.empty() ? std::pair(row.thread, key.first == row.thread ? key.second + 1 : 0)
                                  : std::pair(position_in(likwid_cpus, row), 0);
        Column& column = target.columns[key];
        column.cpu = likwid_cpus.empty() ? row.cpu : likwid_cpus[static_cast<std::size_t>(key.first)];
        column.calls += row.calls;
        column.seconds += row.counted_s(region.site.kind);
        add_values(column.values, row.events, group, false);
    }
    for (const auto& row : region.sockets) add_values(target.sockets[row.socket], row.events, group, true);
}

/// As in LIKWID, a socket's events stand in the column of one of its CPUs, and the others have 0.
void move_sockets_into_columns(MarkerRegion& region, const profile::Machine& machine) {
    for (const auto& [socket, values] : region.sockets) {
        auto chosen = std::ranges::find_if(region.columns, [&, wanted = socket](const auto& entry) {
            const auto cpu = std::ranges::find(machine.cpus, entry.second.cpu, &profile::Cpu::id);
            return cpu != machine.cpus.end() && cpu->socket == wanted;
        });
        if (chosen == region.columns.end()) chosen = region.columns.begin();
        for (std::size_t i = 0; i < values.size(); ++i) chosen->second.values[i].add(values[i]);
    }
}

std::vector<MarkerRegion> merge_contexts(const profile::Profile& profile, std::size_t groups,
                                         const std::vector<int>& likwid_cpus) {
    const auto by_site = [](const auto& left, const auto& right) {
        return std::tie(*left.first, left.second) < std::tie(*right.first, right.second);
    };
    std::map<std::pair<const profile::Site*, std::size_t>, std::size_t, decltype(by_site)> places;
    std::vector<MarkerRegion> regions;
    for (const auto& region : profile.regions) {
        if (region.threads.empty() || region.group >= groups) continue;
        const auto [place, is_new] = places.try_emplace({&region.site, region.group}, regions.size());
        if (is_new) regions.push_back({&region.site, region.group, {}, {}});
        add_region(regions[place->second], region, profile.groups[region.group], likwid_cpus);
    }
    for (auto& region : regions) move_sockets_into_columns(region, profile.machine);
    return regions;
}

}  // namespace

std::string to_marker_file(const profile::Profile& profile, std::size_t groups, const std::vector<int>& likwid_cpus) {
    const std::vector<MarkerRegion> regions = merge_contexts(profile, groups, likwid_cpus);
    std::size_t threads = std::max<std::size_t>(likwid_cpus.size(), 1);
    for (const auto& region : regions) threads = std::max(threads, region.columns.size());

    std::string text;
    core::MarkerFileWriter writer(
        [](void* destination, std::string_view line) { static_cast<std::string*>(destination)->append(line); }, &text);
    writer.header(threads, regions.size(), groups, profile.token);
    for (std::size_t i = 0; i < regions.size(); ++i) writer.tag(i, regions[i].site->name, regions[i].group);
    for (std::size_t i = 0; i < regions.size(); ++i) {
        for (const auto& [key, column] : regions[i].columns) {
            writer.row({i, regions[i].group, column.cpu, column.calls, column.seconds, column.values.size()},
                       [&values = column.values](std::size_t event) { return values[event]; });
        }
    }
    return text;
}

}  // namespace likwid_auto::collector
