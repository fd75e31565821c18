#include "config/plan/group_planner.h"

#include <algorithm>
#include <map>

#include "config/events/remedies.h"
#include "config/machine/machine.h"
#include "support/text.h"

namespace likwid_auto::config {
namespace {

using core::Source;

/// The names of the event's PMUs, as a key: only events on the same PMUs can share a kernel group.
std::string pmus_of(const ResolvedEvent& event) {
    std::string names;
    for (const PmuEvent& part : event.parts) names += part.pmu.name + " ";
    return names;
}

void store_counter(core::PlannedEvent& planned, const ResolvedEvent& event, std::uint8_t batch) {
    planned.batch = batch;
    for (const PmuEvent& part : event.parts) planned.encodings.at(planned.encoding_count++) = part.encoding;
}

/// Adds one warning for each cause, which lists all the events that it makes unavailable.
void warn_of_unavailable_events(Planned& planned) {
    std::vector<std::pair<std::string, std::vector<std::string>>> causes;
    for (const profile::Group& group : planned.groups) {
        for (const profile::Event& event : group.events) {
            if (event.unavailable.empty()) continue;
            auto cause = std::ranges::find(causes, event.unavailable, [](const auto& known) { return known.first; });
            if (cause == causes.end()) cause = causes.insert(cause, {event.unavailable, {}});
            const bool alone = std::ranges::count(group.events, event.unavailable, &profile::Event::unavailable) == 1;
            const std::string name =
                alone || group.name == "Custom" ? in_quotes(event.name) : "events of " + group.name;
            if (std::ranges::count(cause->second, name) == 0) cause->second.push_back(name);
        }
    }
    for (const auto& [cause, names] : causes) {
        planned.warnings.push_back(fmt::format("{} will be n/a: {}", fmt::join(names, ", "), cause));
    }
}

void add_requested_groups(Planned& planned, GroupPlanner& planner, const Host& host) {
    const Settings& settings = planned.settings;
    for (const std::string& request : settings.events) {
        if (planned.groups.size() == core::max_groups) {
            planned.problems.push_back(fmt::format("{}: at most {} groups can be measured in one run",
                                                   settings.events_origin, core::max_groups));
            return;
        }
        try {
            planned.groups.push_back(planner.add(load_group(request, host.architecture, settings), *planned.plan));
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

GroupPlanner::GroupPlanner(const Host& host, std::vector<int> cpus)
    : host_(host), cpus_(std::move(cpus)), resolver_(host), denial_(why_perf_is_denied(host)) {}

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
    plan_thread_counters(group, events, planned);
    for (std::size_t column = 0; column < events.size(); ++column) {
        ResolvedEvent& event = events[column];
        const bool socket_wide = event.source == Source::socket_counter;
        if (socket_wide && event.unavailable.empty()) event.unavailable = add_socket_counters(event, column, plan);
        group.events[column].socket_wide = socket_wide;
        group.events[column].unavailable = event.unavailable;
        planned.events.at(column).source = event.unavailable.empty() ? event.source : Source::unavailable;
    }
    ++plan.group_count;
    return group;
}

void GroupPlanner::plan_thread_counters(const profile::Group& group, std::vector<ResolvedEvent>& events,
                                        core::PlannedGroup& planned) {
    std::map<std::string, std::vector<const ResolvedEvent*>> by_pmus;
    std::size_t counters = 0;
    for (ResolvedEvent& event : events) {
        if (event.source != Source::thread_counter || !event.unavailable.empty()) continue;
        event.unavailable = counters < core::max_thread_counters
                                ? try_alone(event)
                                : fmt::format("a group has at most {} counters for each thread; split it with '|'",
                                              core::max_thread_counters);
        if (!event.unavailable.empty()) continue;
        by_pmus[pmus_of(event)].push_back(&event);
        ++counters;
    }
    std::uint8_t batch_number = 0;
    for (const auto& [pmus, members] : by_pmus) {
        const bool all_fit = fit_together(members);
        const bool on_core = members.front()->parts.front().pmu.core;
        std::vector<const ResolvedEvent*> batch;
        for (const ResolvedEvent* event : members) {
            batch.push_back(event);
            if (!all_fit && !fit_together(batch)) {
                batch = {event};
                ++batch_number;
            }
            store_counter(planned.events.at(static_cast<std::size_t>(event - events.data())), *event, batch_number);
        }
        ++batch_number;
        planned.uses_pmu = planned.uses_pmu || on_core;
        if (!all_fit && on_core) {
            notes.push_back(
                fmt::format("The events of {} do not fit the PMU together, so the kernel takes turns "
                            "with them and their counts are estimates.",
                            group.name));
        }
        if (on_core && members.front()->parts.size() < resolver_.cores().size()) {
            notes.push_back(
                fmt::format("Some events of {} count only on {}cores; for time on other cores they are "
                            "estimates.",
                            group.name, pmus));
        }
    }
}

std::string GroupPlanner::try_alone(ResolvedEvent& event) {
    if (event.parts.size() > core::max_core_kinds) {
        return fmt::format("it is on over {} PMUs; name one of them", core::max_core_kinds);
    }
    for (PmuEvent& part : event.parts) {
        int error = host_.try_open({&part.encoding, 1}, {});
        // Some arm64 kernels refuse an event only because it asks to be read from user space.
        if (error != 0 && part.encoding.user_read && host_.architecture.in_family("arm")) {
            part.encoding.user_read = false;
            error = host_.try_open({&part.encoding, 1}, {});
        }
        if (error != 0) return why_not_opened(host_, part, error);
    }
    return "";
}

bool GroupPlanner::fit_together(const std::vector<const ResolvedEvent*>& batch) const {
    if (batch.size() == 1) return true;
    for (std::size_t kind = 0; kind < batch.front()->parts.size(); ++kind) {
        std::vector<core::Encoding> encodings;
        encodings.reserve(batch.size());
        for (const ResolvedEvent* event : batch) encodings.push_back(event->parts[kind].encoding);
        if (host_.try_open(encodings, {}) != 0) return false;
    }
    return true;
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
            plan.socket_counters.at(count++) = {static_cast<std::uint16_t>(plan.group_count),
                                                static_cast<std::uint16_t>(column),
                                                *socket,
                                                static_cast<std::uint16_t>(cpu),
                                                part.scale,
                                                part.encoding};
        }
    }
    if (count == plan.socket_counter_count) return "its PMU serves none of the sockets that the program may use";
    plan.socket_counter_count = count;
    return "";
}

std::optional<std::uint16_t> GroupPlanner::socket_if_used(int cpu) {
    const auto [entry, is_new] = sockets_.try_emplace(cpu);
    if (!is_new) return entry->second;
    const auto topology = host_.root / fmt::format("sys/devices/system/cpu/cpu{}/topology", cpu);
    const auto siblings = read_kernel_cpus(topology / "core_siblings_list");
    if (std::ranges::find_first_of(siblings, cpus_) != siblings.end()) {
        entry->second = parse_number<std::uint16_t>(first_line(topology / "physical_package_id")).value_or(0);
    }
    return entry->second;
}

void plan_events(Planned& planned, const std::vector<int>& cpus, const Host& host) {
    GroupPlanner planner(host, cpus);
    planned.plan->perf_available = planner.denial().empty();
    add_requested_groups(planned, planner, host);
    if (planned.groups.empty()) add_default_group(planned, planner);
    std::ranges::move(planner.notes, std::back_inserter(planned.notes));
    if (planned.plan->perf_available) {
        warn_of_unavailable_events(planned);
    } else {
        planned.warnings.push_back(fmt::format("events will be n/a{}, while times and calls are measured: {}",
                                               planned.settings.sampling_hz == 0U ? "" : " and there are no samples",
                                               planner.denial()));
    }
}

}  // namespace likwid_auto::config
