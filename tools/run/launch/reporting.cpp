#include "tools/run/launch/reporting.h"

#include <unistd.h>

#include <algorithm>
#include <sstream>

#include "config/machine/architecture.h"
#include "config/machine/machine.h"
#include "config/machine/topology.h"
#include "config/settings/setting_keys.h"
#include "core/record/output_name.h"
#include "profile/profile_file.h"
#include "support/files.h"
#include "tools/run/cli/messages.h"
#include "tools/run/launch/diagnosis.h"
#include "tools/run/launch/preparation.h"

namespace likwid_auto::run {
namespace {

namespace fs = std::filesystem;
using report::Format;

Format choose_format(const Request& request) {
    if (request.likwid_csv) return Format::likwid_csv;
    if (request.likwid_tables) return Format::likwid;
    if (!request.report_file)
        return request.stats || request.name == Name::likwid_perfctr ? Format::likwid : Format::table;
    const std::string suffix = upper(fs::path(*request.report_file).extension().string());
    if (suffix == ".TXT") return Format::likwid;
    if (suffix == ".JSON") return Format::json;
    return suffix == ".HTML" ? Format::html : Format::likwid_csv;
}

fs::path report_path(const Request& request, const config::Settings& settings) {
    try {
        config::check_placeholders(*request.report_file, "ehprj");
    } catch (const InputError& error) {
        throw InputError(fmt::format("-o: {}", error.what()));
    }
    const std::string program = fs::path(request.command.front()).filename();
    const std::string host = config::host_name();
    core::PathBuffer name;
    core::expand_output_name(*request.report_file, {program, host, getpid(), settings.rank.value_or(-1), settings.job},
                             name);
    fs::path path = name.view();
    if (!is_stream(path)) check_creatable("-o", path);
    return path;
}

/// The facts about a profile that decide whether it goes into the report.
struct ProfileInfo {
    fs::path path;
    bool is_rank = false;
    bool has_regions = false;  // It has MPI calls, or a region other than the program and thread regions.
    bool has_only_samples = false;
};

ProfileInfo read_info(const fs::path& path) {
    const profile::Profile read = profile::read_profile(path);
    const auto counts = [](const profile::Region& region) { return !region.site.traits().is_whole_life(); };
    const auto is_program = [](const profile::Region& region) { return region.site.kind == core::RegionKind::program; };
    return {path, read.process.rank.has_value(), read.mpi || std::ranges::any_of(read.regions, counts),
            !read.mpi && std::ranges::all_of(read.regions, is_program)};
}

/// Leaves out the profiles of mpirun and srun. They start threads and so write a profile, but are not part of the job.
std::vector<ProfileInfo> without_launchers(const report::Paths& profiles) {
    std::vector<ProfileInfo> processes(profiles.size());
    std::ranges::transform(profiles, processes.begin(), read_info);
    if (std::ranges::any_of(processes, &ProfileInfo::is_rank)) {
        std::erase_if(processes, [](const ProfileInfo& process) { return !process.is_rank && !process.has_regions; });
    }
    return processes;
}

bool hides_regions(const config::Settings& settings) {
    return !settings.include.empty() || !settings.exclude.empty() || settings.paused;
}

/// For a command that the preloaded library did not measure.
profile::Profile timed_from_outside(const Request& request, const config::Planned& planned, const ChildResult& child,
                                    Format format) {
    profile::Profile timed = profile_from_outside(request, planned, child);
    for (profile::Region& region : timed.regions) {
        auto& events = timed.groups[region.group].events;
        for (profile::Event& event : events) event.unavailable = "the program was only timed from outside";
        // The threads are unknown, but LIKWID's layout can show a time only in a thread's column, so add one thread.
        if (format == Format::likwid || format == Format::likwid_csv)
            add_whole_run_thread(region).events.resize(events.size());
    }
    return timed;
}

std::string closing_line(const report::Paths& profiles, const config::Settings& settings, const RunDirectory& run) {
    constexpr std::size_t most_listed = 4;
    if (profiles.empty()) return {};
    if (!fs::relative(profiles.front(), run.path()).string().starts_with("..")) {
        return "no profile is kept; to keep one, set LIKWID_FILEPATH to a file in a writable directory";
    }
    const bool takes_directory = settings.rank || profiles.size() > most_listed;
    std::string words;
    for (const auto& path : takes_directory ? report::Paths{profiles.front().parent_path()} : profiles)
        words += ' ' + shell_word(path);
    const std::string alone = settings.rank ? fmt::format("this is rank {} alone; ", *settings.rank) : "";
    if (settings.trace) {
        return alone + "the trace is saved; for a timeline, or with --trace FILE for Perfetto: " +
               "likwid-auto-report --html run.html" + words;
    }
    if (takes_directory) return alone + "merge the directory's profiles with: likwid-auto-report" + words;
    return "the profile is saved; for each thread's figures: likwid-auto-report --threads" + words;
}

}  // namespace

report::Paths last_program(const report::Paths& steps) {
    if (steps.empty()) return {};
    return {std::ranges::max(steps, {},
                             [](const fs::path& step) { return profile::read_profile(step).process.started_at; })};
}

std::string shell_word(const fs::path& path) {
    const fs::path nearby = fs::proximate(path);
    const std::string text = nearby;
    return shell_quoted(text.starts_with("..") || text.starts_with('-') ? path.string() : text);
}

profile::Profile profile_from_outside(const Request& request, const config::Planned& planned,
                                      const ChildResult& child) {
    profile::Profile timed;
    timed.machine = config::describe_machine(config::current_affinity());
    timed.groups = planned.groups;
    profile::Process& process = timed.process;
    process.pid = child.pid;
    process.rank = planned.settings.rank;
    process.job = planned.settings.job;
    process.program = fs::path(request.command.front()).filename();
    process.command = request.command;
    process.started_at = child.started_at;
    process.written_at = child.started_at + child.wall_s;
    process.wall_s = child.wall_s;
    process.complete = child.signal == 0;
    process.partial = true;
    for (std::size_t group = 0; group < timed.groups.size(); ++group) {
        profile::Region& row = timed.regions.emplace_back();
        row.site.kind = core::RegionKind::program;
        row.site.name = row.site.module = process.program;
        row.group = group;
        row.calls = 1;
        row.wall_s = child.wall_s;
    }
    return timed;
}

profile::ThreadRow& add_whole_run_thread(profile::Region& program) {
    profile::ThreadRow& row = program.threads.emplace_back();
    row.thread = static_cast<int>(program.threads.size()) - 1;
    row.calls = 1;
    row.seconds[core::Activity::work] = program.wall_s;
    return row;
}

ReportTarget choose_target(const Request& request, const config::Settings& settings) {
    ReportTarget target;
    if (request.report_file) {
        target.file = report_path(request, settings);
    } else {
        target.options = report::options_for(STDOUT_FILENO);
    }
    target.options.format = choose_format(request);
    target.options.stats = request.stats;
    target.options.full = request.full;
    target.options.counters = !settings.events.empty();
    if (request.name != Name::likwid_perfctr) return target;
    target.options.perfctr_cpu_type = config::detect_architecture().likwid_label;
    if (request.markers) target.options.kinds = {core::RegionKind::marker};
    return target;
}

Report render_report(const Request& request, const config::Planned& planned, const ChildResult& child,
                     const RunDirectory& directory, const ReportTarget& target) {
    const bool finished = directory.wait_for_collectors();
    if (!is_rank_0(planned.settings) && target.file.empty()) return {};
    const auto tell = [&](const std::string& message) {
        if (is_rank_0(planned.settings) && !request.quiet && !message.empty()) say(message);
    };
    if (!finished) tell("some of the command's processes are still running, so this is what has been written so far");

    const auto processes = without_launchers(directory.kept_profiles());
    report::Paths profiles(processes.size());
    std::ranges::transform(processes, profiles.begin(), &ProfileInfo::path);
    const bool quiet = planned.settings.silent || !is_rank_0(planned.settings);
    Report result{{}, quiet ? "" : closing_line(profiles, planned.settings, directory)};

    if (profiles.empty()) profiles = last_program(directory.temporary_profiles());
    const Found found = profiles.empty()                                                 ? Found::nothing
                        : std::ranges::all_of(processes, &ProfileInfo::has_only_samples) ? Found::program
                                                                                         : Found::threads;
    const bool needs_cause = found == Found::nothing || (finished && !hides_regions(planned.settings) &&
                                                         std::ranges::none_of(processes, &ProfileInfo::has_regions));
    const std::string cause = needs_cause ? why_no_region(request.command.front(), found) : "";
    tell(cause);
    if (found == Found::nothing) {
        profile::Profile timed = timed_from_outside(request, planned, child, target.options.format);
        timed.notes.push_back(cause);
        profiles.push_back(directory.path() / "launcher.json");
        write_output_file(profiles.back(), profile::to_json(timed));
    }
    std::ostringstream text;
    report::write_report(profiles, target.options, text);
    result.text = std::move(text).str();
    return result;
}

void deliver(const Report& report, const ReportTarget& target) {
    if (!target.file.empty()) {
        write_output_file(target.file, report.text);
    } else if (!(std::cout << report.text << std::flush)) {
        throw InputError("cannot write the report to stdout");
    }
    if (!report.closing_line.empty()) say(report.closing_line);
}

}  // namespace likwid_auto::run
