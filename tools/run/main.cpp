// likwid-auto: runs a command under the profiler, and answers questions about the machine.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <exception>

#include "config/machine/topology.h"
#include "tools/run/cli/messages.h"
#include "tools/run/inspect/context.h"
#include "tools/run/inspect/counter_commands.h"
#include "tools/run/inspect/topology_text.h"
#include "tools/run/launch/launch.h"
#include "tools/run/launch/preparation.h"
#include "tools/run/launch/scaling.h"

namespace likwid_auto::run {
namespace {

int answer(std::string_view text) {
    std::cout << text;
    return 0;
}

/// As likwid-pin -p prints them: the CPUs of the list, or else those of each domain.
std::string list_cpus(const Request& request) {
    const auto& list = request.pinned_cpus ? request.pinned_cpus : request.measured_cpus;
    if (list) return fmt::format("{}\n", fmt::join(cpus_of_flag("-c", *list), request.delimiter));
    std::string text;
    for (const config::Domain& domain : config::load_own_topology(config::Discovery::quick).domains) {
        std::vector<int> cpus(domain.threads.size());
        std::ranges::transform(domain.threads, cpus.begin(), &config::HardwareThread::id);
        text += fmt::format("Domain {}:\n\t{}\n\n", domain.name, fmt::join(cpus, request.delimiter));
    }
    return text;
}

bool depends_on_settings(Action action) {
    return action == Action::check || action == Action::groups || action == Action::group_help ||
           action == Action::explain;
}

int perform(const Request& request) {
    export_flags(request);
    // An answer that leaves out the file which the user asked about would be a wrong one.
    if (depends_on_settings(request.action) && say_settings_problems() && request.settings_file) return bad_usage;
    switch (request.action) {
        case Action::help: return answer(usage(request.name));
        case Action::version: return answer(version(request.name) + '\n');
        case Action::domains: return answer(list_cpus(request));
        case Action::cpus: return answer(fmt::format("{}\n", fmt::join(cpus_of_flag("--cpus", request.argument), ",")));
        case Action::topology: return answer(describe_topology(config::load_own_topology(config::Discovery::quick)));
        case Action::check: return request.measure ? measure_kernels(request.groups) : check_machine();
        case Action::groups: return print_groups(request.architecture);
        case Action::events: return print_events(request.argument, request.architecture);
        case Action::group_help: return print_group_help(request.groups, request.architecture);
        case Action::explain: return explain_groups(request.groups, request.architecture);
        case Action::run: break;
    }
    if (!request.scale.empty()) return launch_study(request);
    return request.name == Name::likwid_pin ? launch_pinned(request) : launch(request);
}

}  // namespace
}  // namespace likwid_auto::run

int main(int argc, char** argv) {
    using namespace likwid_auto::run;
    try {
        return perform(parse_request(argc, argv));
    } catch (const std::exception& error) {
        say(error.what());
        return bad_usage;
    }
}
