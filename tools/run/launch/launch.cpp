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
    // The default must not stop a run in a read-only directory, which still gets its report. And with a placeholder
    // in it, only the process itself knows the directory.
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

int end_like(const Ending& ending, bool reported) {
    if (ending.signal != 0) die_of(ending.signal);
    return ending.status == 0 && !reported ? bad_usage : ending.status;
}

}  // namespace

int launch(const Request& request) {
    const config::Planned planned = plan_run(request);
    for (const auto& problem : planned.problems) say(problem);
    if (!planned.problems.empty()) return bad_usage;
    check_output(planned.settings);
    const ReportTarget target = choose_target(request, planned.settings);
    Assignments variables = preload_variables();
    if (speaks(planned.settings) && !planned.settings.silent) {
        for (const auto& warning : planned.warnings) say(warning);
    }

    std::optional<RunDirectory> directory(std::in_place);
    variables.emplace_back(core::run_directory_variable, directory->path());
    const Ending ending = run_child(request.command, variables);
    if (ending.start_error != 0) {
        say_why_not_started(request.command.front(), ending.start_error);
        return ending.status;
    }
    // From here on, nothing that fails may hide the command's status. A reader such as `head` may have gone.
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);
    bool reported = true;
    try {
        deliver(render_report(request, planned, ending, *directory, target), target);
    } catch (const std::exception& error) {
        say(error.what());
        reported = false;
    }
    directory.reset();
    return end_like(ending, reported);
}

}  // namespace likwid_auto::run
