#include "tools/report/input/plain_profile.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "support/text.h"

namespace likwid_auto::report {
namespace {

std::vector<profile::Group> numbered_groups(const profile::MarkerFile& file) {
    std::vector<profile::Group> groups(file.header.groups);
    for (std::size_t i = 0; i < groups.size(); ++i) groups[i].name = fmt::format("group{}", i);
    for (const auto& region : file.regions) {
        auto& events = groups[region.group].events;
        while (!region.rows.empty() && events.size() < region.rows.front().values.size()) {
            const std::string name = fmt::format("event{}", events.size());
            events.push_back({name, name, false, ""});
        }
    }
    return groups;
}

/// Why `groups` cannot be the file's groups, or "" if they fit.
std::string why_unfit(const profile::MarkerFile& file, const Groups& groups) {
    if (groups.size() != file.header.groups) {
        return fmt::format("the file has {} and -g names {}; give those of the run, in order",
                           counted_noun(file.header.groups, "group"), groups.size());
    }
    for (const auto& region : file.regions) {
        const profile::Group& group = groups[region.group];
        if (region.rows.empty() || region.rows.front().values.size() == group.events.size()) continue;
        return fmt::format("region {} has {}, but group {} has {}; give -g the run's event string", region.tag,
                           counted_noun(region.rows.front().values.size(), "event"), group.name, group.events.size());
    }
    return "";
}

/// The first candidate that fits the file. No event stays socket-wide, since a marker file has a socket's count in the
/// row of one of its threads.
Groups named_groups(const profile::MarkerFile& file, const std::string& name, const std::vector<Groups>& candidates) {
    const auto fitting =
        std::ranges::find_if(candidates, [&](const Groups& groups) { return why_unfit(file, groups).empty(); });
    if (fitting == candidates.end()) throw InputError(fmt::format("{}: {}", name, why_unfit(file, candidates.back())));
    Groups groups = *fitting;
    for (auto& group : groups) {
        for (auto& event : group.events) event = {event.name, event.counter, false, ""};
    }
    return groups;
}

/// The file has no thread numbers, so threads are numbered in the order of their CPUs.
std::map<int, int> threads_by_cpu(const profile::MarkerFile& file) {
    std::map<int, int> threads;
    for (const auto& region : file.regions) {
        for (const auto& row : region.rows) threads[row.cpu] = 0;
    }
    int next = 0;
    for (auto& [cpu, thread] : threads) thread = next++;
    return threads;
}

profile::Region plain_region(const profile::MarkerRegion& marker, const std::map<int, int>& threads) {
    profile::Region region;
    region.site.name = marker.tag;
    region.group = marker.group;
    double total_s = 0;
    double pairs = 0;
    for (const auto& stored : marker.rows) {
        profile::ThreadRow& row = region.threads.emplace_back();
        row.thread = threads.at(stored.cpu);
        row.cpu = stored.cpu;
        row.calls = stored.calls;
        row.seconds[core::Activity::work] =
            std::isfinite(stored.seconds) ? stored.seconds : HUGE_VAL;  // Unlike NaN, infinity can be sorted.
        for (const double value : stored.values) {
            row.events.push_back({std::isfinite(value) ? std::optional(value) : std::nullopt});
        }
        region.calls = std::max(region.calls, row.calls);
        region.wall_s = std::max(region.wall_s, row.work_s());
        total_s += row.work_s();
        pairs += static_cast<double>(row.calls);
    }
    region.mean_s = total_s / pairs;
    return region;
}

}  // namespace

profile::Profile plain_profile(const profile::MarkerFile& file, const std::string& name,
                               const std::vector<Groups>& candidates) {
    profile::Profile result;
    result.token = file.header.token;
    // LIKWID writes its file only at Close, so that is complete. Ours may be a checkpoint or follow a crash, which only
    // the profile would tell.
    result.process.complete = result.token.empty() || name.ends_with(".rescue");
    result.groups = candidates.empty() ? numbered_groups(file) : named_groups(file, name, candidates);
    const auto threads = threads_by_cpu(file);
    for (const auto& marker : file.regions) {
        if (marker.rows.empty()) continue;
        result.regions.push_back(plain_region(marker, threads));
        result.regions.back().context = static_cast<int>(result.regions.size());
    }

    result.notes.emplace_back(
        "A plain marker file holds no wall time, nesting or waits. Its n/a values are those that it has as nan or "
        "inf.");
    if (candidates.empty()) result.notes.emplace_back("A plain marker file does not name its events; -g does.");
    if (!result.process.complete) {
        result.notes.push_back(
            fmt::format("{0}.json is missing or from another run, so it is not known whether {0} is complete.", name));
    }
    if (file.may_be_truncated) {
        result.notes.push_back(
            fmt::format("{} may be truncated: its last region has fewer rows than the header has threads.", name));
    }
    return result;
}

}  // namespace likwid_auto::report
