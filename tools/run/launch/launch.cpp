#include "tools/run/launch/launch.h"

#include <fmt/format.h>

#include <cstring>
#include <optional>

#include "core/record/launcher_protocol.h"
#include "support/text.h"
#include "tools/run/cli/messages.h"
#include "tools/run/launch/perfctr.h"
#include "tools/run/launch/preparation.h"
#include "tools/run/launch/timeline.h"

namespace likwid_auto::run {
namespace {

void check_output(const config::Settings& settings) {
    // Skip the check for the default name, so that a run in a read-only directory still gets its report. Skip it too
    // for a directory with a placeholder, which only the profiled process can expand.
    const std::filesystem::path output = settings.output;
    if (settings.output == config::Settings().output || output.parent_path().string().find('%') != std::string::npos)
        return;
    check_creatable("output (LIKWID_FILEPATH)", output);
}

int exit_like(const ChildResult& child, bool reported) {
    if (child.signal != 0) exit_by_signal(child.signal);
    return child.status == 0 && !reported ? bad_usage : child.status;
}

Assignments command_variables(const Request& request, const config::Settings& settings, const RunDirectory& directory) {
    const bool is_perfctr = request.name == Name::likwid_perfctr;
    if (is_perfctr && !request.markers && !request.pinned_cpus) return {};
    Assignments variables = preload_variables(!is_perfctr && wants_mpi(request, settings));
    if (is_perfctr && !request.markers) {
        variables.emplace_back(core::run_mode_variable, core::pinning_only_mode);
        return variables;
    }
    variables.emplace_back(core::run_directory_variable, directory.path());
    if (!is_perfctr) return variables;
    variables.emplace_back("LIKWID_MODE", "-1");  // Bindings take it as the sign that markers are on.
    if (settings.output == config::Settings().output)
        variables.emplace_back("LIKWID_FILEPATH", directory.path() / "likwid_%p.txt");
    return variables;
}

}  // namespace

void say_why_not_started(const std::string& command, int error) {
    std::string cause = std::strerror(error);
    if (error == ENOENT && command.find('/') == std::string::npos) {
        cause = "no executable of that name is on the PATH";
        if (std::error_code ignored; std::filesystem::is_regular_file(command, ignored)) cause += "; try ./" + command;
    }
    say(fmt::format("cannot run {}: {}", command, cause));
}

bool say_problems(const config::Planned& planned) {
    for (const auto& problem : planned.problems) say(problem);
    return !planned.problems.empty();
}

int launch_pinned(const Request& request) {
    if (say_problems(plan_run(request))) return bad_usage;
    const ChildResult failed = become(request.command, preload_variables(false));
    say_why_not_started(request.command.front(), failed.start_error);
    return failed.status;
}

int launch(const Request& request) {
    const config::Planned planned = plan_run(request);
    if (say_problems(planned)) return bad_usage;
    check_output(planned.settings);
    const ReportTarget target = choose_target(request, planned.settings);
    std::optional<RunDirectory> directory(std::in_place);
    const Assignments variables = command_variables(request, planned.settings, *directory);
    if (is_rank_0(planned.settings) && !planned.settings.silent) std::ranges::for_each(planned.warnings, say);

    const bool is_perfctr = request.name == Name::likwid_perfctr;
    const bool reports_only_timeline = is_perfctr && request.timeline_s && !request.markers;
    std::optional<CpuWatch> watch;
    std::optional<Timeline> timeline;
    ChildWatcher watcher;
    if (is_perfctr || request.timeline_s) watch.emplace(request, planned);
    if (request.timeline_s || (is_perfctr && !request.markers))
        watcher.before_exec = [&](pid_t pid) { watch->start(pid); };
    if (is_perfctr) print_perfctr_banner(watch->machine(), target);
    if (request.timeline_s) {
        timeline.emplace(*watch, planned.groups, reports_only_timeline ? target.file : "",
                         is_perfctr && target.options.format == report::Format::likwid_csv);
        watcher.tick = [&] { timeline->write_interval(); };
        watcher.interval_s = *request.timeline_s;
    }

    const ChildResult child = run_child(request.command, variables, watcher);
    if (child.start_error != 0) {
        say_why_not_started(request.command.front(), child.start_error);
        return child.status;
    }
    bool reported = true;
    try {
        if (timeline) timeline->write_interval();
        if (timeline && timeline->has_failed()) throw InputError(fmt::format("cannot write {}", target.file.string()));
        if (!is_perfctr) {
            deliver(render_report(request, planned, child, *directory, target), target);
        } else if (!reports_only_timeline || target.file.empty()) {
            deliver(render_perfctr_report(request, planned, child, *directory, target, *watch), target);
        }
    } catch (const std::exception& error) {
        say(error.what());
        reported = false;
    }
    directory.reset();
    return exit_like(child, reported);
}

}  // namespace likwid_auto::run
