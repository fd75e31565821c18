#include "tools/run/inspect/check.h"

#include <algorithm>
#include <memory>

#include "config/events/remedies.h"
#include "config/machine/machine.h"
#include "config/plan/group_planner.h"
#include "left_out.h"
#include "support/text.h"
#include "tools/run/inspect/context.h"
#include "tools/run/inspect/counter_commands.h"

namespace likwid_auto::run {
namespace {

struct Trial {
    std::size_t counted = 0;  // Events that need a counter and got one.
    std::vector<std::string> missing;
    std::string cause;  // Why the first missing event is unavailable.
    bool multiplexed = false;
};

Trial try_group(const config::GroupDefinition& definition, const config::Host& host) {
    config::GroupPlanner planner(host, online_cpus(host));
    const auto plan = std::make_unique<core::Plan>();
    const profile::Group group = planner.add(definition, *plan);
    Trial trial;
    for (std::size_t column = 0; column < group.events.size(); ++column) {
        const profile::Event& event = group.events[column];
        const core::Source source = plan->groups[0].sources.at(column);
        if (!event.optional && (source == core::Source::thread_counter || source == core::Source::socket_counter))
            ++trial.counted;
        if (event.unavailable.empty() || event.optional) continue;
        if (trial.missing.empty()) trial.cause = event.unavailable;
        trial.missing.push_back(event.name);
    }
    trial.multiplexed = planner.batches().multiplexes;
    return trial;
}

std::vector<std::string> answer(const char* topic, const std::string& obstacle, const std::string& otherwise) {
    return {topic, obstacle.empty() ? "yes" : "no", obstacle.empty() ? otherwise : obstacle};
}

std::string obstacle_to(const char* events, const config::Host& host) {
    return try_group(config::load_group(events, host.architecture), host).cause;
}

/// Why the socket-wide events of a shipped group cannot be counted, or "" if they can. Its other events are ignored.
std::string obstacle_to_socket_events(const char* name, const config::Host& host) {
    config::GroupDefinition definition = config::load_group(name, host.architecture);
    if (!definition.supported) return fmt::format("there are no such events for this CPU ({})", host.architecture.name);
    config::EventResolver resolver(host);
    std::erase_if(definition.group.events, [&](const profile::Event& event) {
        return event.optional || resolver.resolve(event).source != core::Source::socket_counter;
    });
    if (definition.group.events.empty()) return obstacle_to("cycles", host);  // The A64FX counts them in its cores.
    return try_group(definition, host).cause;
}

}  // namespace

std::vector<int> online_cpus(const config::Host& host) {
    return config::read_kernel_cpus(host.root / "sys/devices/system/cpu/online");
}

CheckRows check_capabilities(const config::Host& host) {
    CheckRows rows{answer("Times and calls", "", "they need no counters")};
    rows.push_back(answer("Software events", obstacle_to("OS", host), "task-clock, page-faults, context-switches"));
    rows.push_back(answer("Events in the kernel", obstacle_to("cpu-migrations", host), "cpu-migrations, cycles:k"));

    std::vector<std::string> cores;
    for (const config::Pmu& pmu : config::core_pmus(host.root)) cores.push_back(pmu.name);
    const std::string no_hardware = obstacle_to("cycles", host);
    rows.push_back(answer("Hardware counters", no_hardware, fmt::format("on {}", fmt::join(cores, " and "))));
    if (no_hardware.empty()) {
        rows.push_back(answer("Reads in user space", config::why_no_user_reads(host), "the kernel allows them"));
        const bool watchdog = config::first_line(host.root / "proc/sys/kernel/nmi_watchdog") == "1";
        rows.push_back(answer("All counters free",
                              watchdog ? "the NMI watchdog holds one; run 'sudo sysctl kernel.nmi_watchdog=0'" : "",
                              "the NMI watchdog holds none"));
    }
    rows.push_back(answer("Memory traffic", obstacle_to_socket_events("MEM", host), "socket-wide"));
    rows.push_back(answer("Energy", obstacle_to_socket_events("ENERGY", host), "socket-wide"));
    return rows;
}

CheckRows check_groups(const config::Host& host) {
    CheckRows rows;
    const auto listing = config::list_groups(host.architecture, counter_settings());
    for (const auto& definition : listing.groups) {
        const std::string& name = definition.group.name;
        try {
            const Trial trial = try_group(definition, host);
            if (trial.missing.empty()) {
                rows.push_back(
                    {name, "yes", trial.multiplexed ? "as estimates: its events take turns on the PMU" : ""});
            } else if (trial.counted == 0) {
                rows.push_back({name, "no"});
            } else {
                rows.push_back({name, "partly", fmt::format("{}: {}", trial.missing.front(), trial.cause)});
            }
        } catch (const InputError& error) {
            rows.push_back({name, "no", error.what()});
        }
    }
    for (const auto& problem : listing.problems) rows.push_back({"(broken)", "no", problem});
    return rows;
}

int check_machine() {
    const config::Host host = config::this_host();
    const std::string paranoid = config::first_line("/proc/sys/kernel/perf_event_paranoid");
    fmt::print("{} ({}), kernel.perf_event_paranoid {}\n\nWhat can be measured here\n", host.architecture.label,
               host.architecture.name, paranoid.empty() ? "is missing" : "is " + paranoid);
    print_columns(check_capabilities(host));
    fmt::print("\nGroups\n");
    print_columns(check_groups(host));
    if (*left_out_lines != '\0') fmt::print("\nThis copy was built without\n{}\n", left_out_lines);
    return 0;
}

}  // namespace likwid_auto::run
