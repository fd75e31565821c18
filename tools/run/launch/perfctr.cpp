#include "tools/run/launch/perfctr.h"

#include <sstream>

#include "profile/profile_file.h"
#include "support/files.h"
#include "tools/report/render/outputs.h"
#include "tools/run/cli/messages.h"

namespace likwid_auto::run {
namespace {

/// The program's row, with a thread for each CPU. A socket's events stand in the column of its first CPU.
profile::Profile whole_run(const Request& request, const config::Planned& planned, ChildResult child, CpuWatch& watch) {
    CpuWatch::Interval run = watch.read();
    child.wall_s = run.seconds;
    profile::Profile counted = profile_from_outside(request, planned, child);
    counted.machine = watch.machine();
    for (profile::Region& region : counted.regions) {
        for (profile::Event& event : counted.groups[region.group].events) event.socket_wide = false;
        for (std::size_t i = 0; i < watch.cpus().size(); ++i) {
            profile::ThreadRow& row = add_whole_run_thread(region);
            row.cpu = watch.cpus()[i];
            row.events = std::move(run.counts[region.group][i]);
        }
    }
    return counted;
}

bool has_markers(const std::filesystem::path& path) {
    return std::ranges::any_of(profile::read_profile(path).regions, [](const profile::Region& region) {
        return region.site.kind == core::RegionKind::marker;
    });
}

}  // namespace

void print_perfctr_banner(const profile::Machine& machine, const ReportTarget& target) {
    if (target.file.empty()) std::cout << report::likwid_banner(machine, target.options) << std::flush;
}

Report render_perfctr_report(const Request& request, const config::Planned& planned, const ChildResult& child,
                             const RunDirectory& directory, const ReportTarget& target, CpuWatch& watch) {
    report::Paths profiles;
    if (request.markers) {
        std::ignore = directory.wait_for_collectors();
        std::ranges::copy_if(directory.kept_profiles(), std::back_inserter(profiles), has_markers);
        if (profiles.empty())
            say("the command ran no marker; compile it with -DLIKWID_PERFMON, link it dynamically, or leave out -m");
    } else if (!request.timeline_s) {
        profiles.push_back(directory.path() / "launcher.json");
        write_output_file(profiles.back(), profile::to_json(whole_run(request, planned, child, watch)));
    }
    std::ostringstream text;
    if (target.file.empty()) {
        text << report::likwid_rule() << '\n';
    } else if (target.options.format == report::Format::likwid) {
        text << report::likwid_banner(watch.machine(), target.options);
    }
    if (!profiles.empty()) report::write_report(profiles, target.options, text);
    return {std::move(text).str(), {}};
}

}  // namespace likwid_auto::run
