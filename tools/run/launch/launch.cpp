#include "tools/run/launch/launch.h"

#include <fmt/core.h>

#include <csignal>
#include <cstring>
#include <optional>

#include "core/record/launcher_protocol.h"
#include "tools/run/cli/messages.h"
#include "tools/run/launch/preparation.h"
#include "tools/run/launch/reporting.h"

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

void say_why_not_started(const std::string& command, int error) {
    std::string cause = std::strerror(error);
    if (error == ENOENT && command.find('/') == std::string::npos) {
        cause = "no executable of that name is on the PATH";
        if (std::error_code ignored; std::filesystem::is_regular_file(command, ignored)) cause += "; try ./" + command;
    }
    say(fmt::format("cannot run {}: {}", command, cause));
}

int exit_like(const ChildResult& child, bool reported) {
    if (child.signal != 0) exit_by_signal(child.signal);
    return child.status == 0 && !reported ? bad_usage : child.status;
}

}  // namespace

int launch(const Request& request) {
    const config::Planned planned = plan_run(request);
    for (const auto& problem : planned.problems) say(problem);
    if (!planned.problems.empty()) return bad_usage;
    check_output(planned.settings);
    const ReportTarget target = choose_target(request, planned.settings);
    Assignments variables = preload_variables(wants_mpi(request, planned.settings));
    if (is_rank_0(planned.settings) && !planned.settings.silent) {
        for (const auto& warning : planned.warnings) say(warning);
    }

    std::optional<RunDirectory> directory(std::in_place);
    variables.emplace_back(core::run_directory_variable, directory->path());
    const ChildResult child = run_child(request.command, variables);
    if (child.start_error != 0) {
        say_why_not_started(request.command.front(), child.start_error);
        return child.status;
    }
    // From here on, no failure may replace the command's exit status. Ignore the signals that writing the report can
    // raise, as when a reader such as `head` has exited.
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);
    bool reported = true;
    try {
        deliver(render_report(request, planned, child, *directory, target), target);
    } catch (const std::exception& error) {
        say(error.what());
        reported = false;
    }
    directory.reset();
    return exit_like(child, reported);
}

}  // namespace likwid_auto::run
