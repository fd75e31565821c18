#include "config/plan/group_planner.h"

#include <algorithm>

#include "config/events/remedies.h"
#include "config/machine/machine.h"
#include "support/text.h"

namespace likwid_auto::config {
namespace {

using core::Source;

/// Adds one message for each cause, which lists all the events that it makes unavailable.
void describe_unavailable_events(const std::vector<profile::Group>& groups, std::vector<std::string>& messages) {
    std::vector<std::pair<std::string, std::vector<std::string>>> causes;
    for (const profile::Group& group : groups) {
        for (const profile::Event& event : group.events) {
            if (event.unavailable.empty() || event.optional) continue;
            auto cause = std::ranges::find(causes, event.unavailable, [](const auto& known) { return known.first; });
            if (cause == causes.end()) cause = causes.insert(cause, {event.unavailable, {}});
            const bool alone = std::ranges::count(group.events, event.unavailable, &profile::Event::unavailable) == 1;
            const std::string name =
                alone || group.name == "Custom" ? in_quotes(event.name) : "events of " + group.name;
            if (std::ranges::count(cause->second, name) == 0) cause->second.push_back(name);
        }
    }
    for (const auto& [cause, names] : causes)
        messages.push_back(fmt::format("{} will be n/a: {}", fmt::join(names, ", "), cause));
}

void add_requested_groups(Planned& planned, GroupPlanner& planner, const Host& host, std::vector<std::string>& gaps) {
    const Settings& settings = planned.settings;
    for (const std::string& request : settings.events) {
        if (planned.groups.size() == core::max_groups) {
            planned.problems.push_back(fmt::format("{}: at most {} groups can be measured in one run",
                                                   settings.events_origin, core::max_groups));
            return;
        }
        try {
            const GroupDefinition definition = load_group(request, host.architecture, settings);
            planned.groups.push_back(planner.add(definition, *planned.plan));
            std::ranges::move(bad_metrics(definition), std::back_inserter(gaps));
        } catch (const InputError& error) {
            planned.problems.push_back(fmt::format("{}: {}", settings.events_origin, error.what()));
        }
    }
}

void add_default_group(Planned& planned, GroupPlanner& planner) {
    core::Plan& plan = *planned.plan;
    profile::Group group = planner.add(default_group(), plan);
    const auto failed =
        std::ranges::find_if(group.events, [](const auto& event) { return !event.unavailable.empty(); });
    if (failed != group.events.end()) {
        if (plan.perf_available) {
            planned.notes.push_back(fmt::format("Cycles and instructions were not counted: {}.", failed->unavailable));
        }
        plan.group_count = 0;
        group = planner.add(os_group(), plan);
    }
    planned.groups.push_back(std::move(group));
}

}  // namespace

GroupPlanner::GroupPlanner(const Host& host, std::vector<int> cpus, const Settings& settings)
    : host_(host),
      cpus_(std::move(cpus)),
      resolver_(host),
      denial_(why_perf_is_denied(host)),
      batches_(host, settings) {}

profile::Group GroupPlanner::add(const GroupDefinition& definition, core::Plan& plan) {
    profile::Group group = definition.group;
    if (definition.requires_no_smt && first_line(host_.root / "sys/devices/system/cpu/smt/active") == "1") {
        throw InputError(
            fmt::format("{}: REQUIRE_NOHT, and SMT is on; turn it off, or choose another group", definition.origin));
    }
    core::PlannedGroup& planned = plan.groups.at(plan.group_count) = {};
    planned.event_count = static_cast<std::uint32_t>(group.events.size());
    std::vector<ResolvedEvent> events;
    for (const profile::Event& event : group.events) {
        events.push_back(denial_.empty() ? resolver_.resolve(event) : ResolvedEvent{Source::unavailable, {}, denial_});
    }
    batches_.plan(group, events, resolver_.cores().size(), planned);
    for (std::size_t column = 0; column < events.size(); ++column) {
        ResolvedEvent& event = events[column];
        const bool socket_wide = event.source == Source::socket_counter;
        if (socket_wide && event.unavailable.empty()) event.unavailable = add_socket_counters(event, column, plan);
        group.events[column].socket_wide = socket_wide;
        group.events[column].unavailable = event.unavailable;
        if (!event.parts.empty()) group.events[column].unit = event.parts.front().unit;
        planned.sources.at(column) = event.unavailable.empty() ? event.source : Source::unavailable;
    }
    ++plan.group_count;
    return group;
}

/// Adds all of an event's socket counters to the plan or none, since a sum over only some memory channels would be
/// wrong. Returns why the event is unavailable, or "" on success.
std::string GroupPlanner::add_socket_counters(const ResolvedEvent& event, std::size_t column, core::Plan& plan) {
    std::uint32_t count = plan.socket_counter_count;
    for (const PmuEvent& part : event.parts) {
        for (const int cpu : part.pmu.cpus) {
            const auto socket = socket_if_used(cpu);
            if (!socket) continue;
            // Try only the first counter, since opening an event on another CPU wakes that CPU.
            const int error = count == plan.socket_counter_count ? host_.try_open({&part.encoding, 1}, {-1, cpu}) : 0;
            if (error != 0) return why_not_opened(host_, part, error);
            if (count == core::max_socket_counters) {
                return fmt::format("one run has at most {} socket-wide counters; ask for fewer groups", count);
            }
            plan.socket_counters.at(count++) = {.group = static_cast<std::uint16_t>(plan.group_count),
                                                .event = static_cast<std::uint16_t>(column),
                                                .socket = *socket,
                                                .cpu = static_cast<std::uint16_t>(cpu),
                                                .needs_register = !part.pmu.name.starts_with("power"),
                                                .scale = part.scale,
                                                .encoding = part.encoding};
        }
    }
    if (count == plan.socket_counter_count) return "its PMU serves none of the sockets that the program may use";
    plan.socket_counter_count = count;
    return "";
}

std::optional<int> GroupPlanner::socket_if_used(int cpu) {
    const auto [entry, is_new] = sockets_.try_emplace(cpu);
    if (!is_new) return entry->second;
    const auto topology = host_.root / fmt::format("sys/devices/system/cpu/cpu{}/topology", cpu);
    const auto siblings = read_kernel_cpus(topology / "core_siblings_list");
    if (std::ranges::find_first_of(siblings, cpus_) != siblings.end()) entry->second = socket_of(host_.root, cpu);
    return entry->second;
}

void plan_events(Planned& planned, const std::vector<int>& cpus, const Host& host) {
    GroupPlanner planner(host, cpus, planned.settings);
    planned.plan->perf_available = planner.denial().empty();
    std::vector<std::string> gaps;  // In what was asked for.
    add_requested_groups(planned, planner, host, gaps);
    const bool is_strict = planned.settings.strict && !planned.groups.empty() && !planned.settings.pins_only;
    if (planned.groups.empty()) add_default_group(planned, planner);
    std::ranges::copy(planner.batches().notes, std::back_inserter(planned.notes));
    if (planned.plan->perf_available) {
        describe_unavailable_events(planned.groups, gaps);
    } else {
        gaps.push_back(fmt::format("events will be n/a{}, while times and calls are measured: {}",
                                   planned.settings.sampling_hz == 0U ? "" : " and there are no samples",
                                   planner.denial()));
    }
    for (const std::string& gap : gaps)
        (is_strict ? planned.problems : planned.warnings).push_back(is_strict ? "strict: " + gap : gap);
}

}  // namespace likwid_auto::config
