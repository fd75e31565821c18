#include "api/event_set.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "api/entry.h"
#include "config/groups/groups.h"

namespace likwid_auto::api {
namespace {

/// Empty for the default group.
std::string request_of(const config::Planned& planned, std::size_t index) {
    return planned.settings.events.size() == planned.groups.size() ? planned.settings.events[index] : "";
}

void accumulate(Interval& total, const Interval& more) {
    total.seconds += more.seconds;
    if (total.events.empty()) {
        total.events = more.events;
        return;
    }
    profile::add_counts(total.events, more.events);
}

}  // namespace

EventSet::EventSet(const config::Planned& planned, std::size_t index, std::vector<int> cpus)
    : group(planned.groups[index]),
      request(request_of(planned, index)),
      results(cpus.size()),
      planned_(planned.plan->groups[index]),
      socket_counters_(counting::socket_counters_of(*planned.plan, index)),
      cpus_(std::move(cpus)),
      began_ns_(cpus_.size()),
      silent_(planned.settings.silent) {
    if (group.name == "Custom") group.description = group.name;
    if (!request.empty()) help = config::load_group(request, config::detect_architecture(), planned.settings).help;
    if (help.empty()) help = group.description;
}

void EventSet::open() {
    if (!counters_.empty()) return;
    const counting::Tasks tasks = counting::countable_tasks(cpus_.front());
    if (tasks != counting::Tasks{-1}) {
        warn_once(
            "counting this process only, on the listed CPUs; to count all that runs there, "
            "set kernel.perf_event_paranoid to 0 or grant CAP_PERFMON");
    }
    counting::GroupOnCpus opened = counting::open_on_cpus(group, planned_, socket_counters_, cpus_, tasks);
    for (const std::string& failure : opened.failures) warn_once(failure);
    counters_ = std::move(opened.cpus);
}

void EventSet::begin_interval() {
    for (std::size_t thread = 0; thread < counters_.size(); ++thread) {
        counters_[thread].advance();
        began_ns_[thread] = core::clock_ns();
    }
}

void EventSet::end_interval(std::size_t thread) {
    const std::uint64_t now_ns = core::clock_ns();
    Interval& last = results[thread].last;
    last = {counters_[thread].advance(), static_cast<double>(now_ns - std::exchange(began_ns_[thread], now_ns)) / 1e9};
    accumulate(results[thread].total, last);
    if (std::ranges::any_of(last.events, [](const profile::Count& count) { return count.coverage < 0.99; })) {
        warn_once(fmt::format("the counts of {} are estimates: its events took turns on the PMU", group.name));
    }
}

double EventSet::metric(int index, const Interval& interval, const profile::Machine& machine) {
    if (interval.events.size() != group.events.size()) return not_a_number;
    if (!formulas_) formulas_.emplace(group);
    const auto metrics = formulas_->evaluate(interval.events, interval.seconds, machine);
    const auto* wanted = element(metrics, index);
    return wanted != nullptr ? wanted->value.value_or(not_a_number) : not_a_number;
}

void EventSet::warn_once(const std::string& message) {
    if (!silent_ && warned_.insert(message).second) warn(message);
}

}  // namespace likwid_auto::api
