#include "tests/report/made_run.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <sstream>

#include "profile/profile_file.h"

namespace likwid_auto::test {

using core::RegionKind;

MadeRun::MadeRun(double wall_s, std::optional<int> rank) {
    static int next_pid = 100;
    stored.regions.reserve(64);  // Tests hold references to their regions.
    stored.process.pid = next_pid++;
    stored.process.rank = rank;
    stored.process.program = "app";
    stored.process.wall_s = wall_s;
    stored.process.complete = true;
    stored.token = fmt::format("token{}", stored.process.pid);
    stored.machine = {"n01", "Some CPU", "zen4", 2e9, 2, 2, {{0, 0, 0}, {1, 1, 0}, {2, 2, 1}, {3, 3, 1}}};
    stored.groups = {
        {"CPI", "", {{"cycles", "PMC0", false, ""}, {"instructions", "PMC1", false, ""}}, {{"CPI", "PMC0/PMC1"}}}};
    region(RegionKind::program, "app", {wall_s}).calls = 1;
}

profile::Region& MadeRun::region(RegionKind kind, const std::string& name, const std::vector<double>& work_s) {
    profile::Region& region = stored.regions.emplace_back();
    region.site.kind = kind;
    region.site.name = name;
    region.context = static_cast<int>(stored.regions.size());
    region.calls = 100;
    region.wall_s = *std::ranges::max_element(work_s);
    for (const double seconds : work_s) {
        profile::ThreadRow& row = region.threads.emplace_back();
        row.thread = static_cast<int>(region.threads.size()) - 1;
        row.cpu = row.thread % 4;
        row.calls = region.calls;
        row.seconds[core::Activity::work] = seconds;
        row.cpu_s = seconds;
        row.events = {{200.0}, {100.0}};
    }
    return region;
}

profile::Region& MadeRun::marker(const std::string& tag, const std::vector<double>& work_s) {
    return region(RegionKind::marker, tag, work_s);
}

profile::Region& MadeRun::parallel(const std::string& function, const std::vector<double>& work_s, int line) {
    profile::Region& team = region(RegionKind::parallel, "", work_s);
    team.site = {
        RegionKind::parallel, fmt::format("{} (app.c:{})", function, line), function, "src/app.c", line, "app"};
    team.team_s[core::Category::work] =
        std::accumulate(work_s.begin(), work_s.end(), 0.0) / static_cast<double>(work_s.size());
    team.team_s[core::Category::imbalance] = team.wall_s - team.team_s[core::Category::work];
    for (profile::ThreadRow& row : team.threads)
        row.seconds[core::Activity::closing] = team.wall_s - row.seconds[core::Activity::work];
    return team;
}

profile::Region& MadeRun::with_second_group(const profile::Region& region) {
    stored.groups.resize(2, stored.groups.front());
    stored.groups.back().name = "SECOND";
    stored.regions.push_back(region);
    stored.regions.back().group = 1;
    return stored.regions.back();
}

void MadeRun::see_inside(double cpu_s) {
    profile::Concurrency& times = stored.concurrency.emplace();
    for (profile::Region& region : stored.regions) {
        if (region.site.kind == RegionKind::parallel && region.threads.size() > 1)
            times.teams_s += region.outermost_s = region.wall_s;
    }
    times.with_main = {stored.process.wall_s - times.teams_s};
    times.without_main = {0};
    stored.usage.emplace().cpu_s = cpu_s;
}

profile::SampleRow& MadeRun::sample(const profile::Region* region, const std::vector<profile::Frame>& stack,
                                    std::uint64_t count) {
    profile::Samples& samples = stored.samples ? *stored.samples : stored.samples.emplace();
    profile::SampleRow& row = samples.rows.emplace_back();
    if (region != nullptr) row.context = region->context;
    row.serial = region == nullptr && !stack.empty();
    row.activity = stack.empty() ? core::Activity::closing : core::Activity::work;
    row.weight = {count, static_cast<double>(count) / 100};
    for (const profile::Frame& frame : stack) {
        samples.stacks.push_back({row.stack, static_cast<std::uint32_t>(samples.frames.size())});
        samples.frames.push_back(frame);
        row.stack = static_cast<std::uint32_t>(samples.stacks.size());
    }
    return row;
}

profile::TraceBlock& MadeRun::trace(std::uint32_t thread, std::vector<core::TraceEvent> events) {
    if (!stored.trace) {
        stored.trace.emplace().seconds_per_tick = 1e-3;
        for (const profile::Region& region : stored.regions)
            stored.trace->contexts.push_back(
                {static_cast<std::uint32_t>(region.parent.value_or(0)), region.site.traits().is_team()});
    }
    stored.trace->events += events.size();
    return blocks.emplace_back(profile::TraceBlock{thread, {thread, 0, thread != 0}, 0, std::move(events)});
}

std::string MadeRun::save(const Scratch& directory, const std::string& name) const {
    if (stored.trace) {
        std::string bytes = profile::trace_header(stored.token);
        for (const profile::TraceBlock& block : blocks) profile::append_block(bytes, block);
        directory.write(profile::trace_path(name), bytes);
    }
    return directory.write(name, profile::to_json(stored));
}

std::string report_of(const std::vector<MadeRun>& runs, const report::Options& options) {
    const Scratch directory;
    report::Paths paths;
    for (const MadeRun& run : runs) paths.emplace_back(run.save(directory, fmt::format("{}.json", paths.size())));
    std::ostringstream out;
    report::write_report(paths, options, out);
    return out.str();
}

Json json_of(const std::vector<MadeRun>& runs, report::Options options) {
    options.format = report::Format::json;
    return Json::parse(report_of(runs, options));
}

Json each(const Json& list, const std::string& field) {
    Json values = Json::array();
    for (const Json& item : list) values.push_back(item.at(field));
    return values;
}

}  // namespace likwid_auto::test
