#include "api/event_set.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "api/entry.h"
#include "config/events/groups.h"
#include "config/machine/machine.h"

namespace likwid_auto::api {
namespace {

std::string help_of(const config::Planned& planned, std::size_t index) {
    const auto& requests = planned.settings.events;
    if (requests.size() != planned.groups.size()) return planned.groups[index].description;  // The default group.
    return config::load_group(requests[index], config::detect_architecture(), planned.settings).help;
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
      help(help_of(planned, index)),
      results(cpus.size()),
      planned_(planned.plan->groups[index]),
      cpus_(std::move(cpus)),
      began_ns_(cpus_.size()),
      silent_(planned.settings.silent) {
    std::copy_if(planned.plan->socket_counters.begin(),
                 planned.plan->socket_counters.begin() + planned.plan->socket_counter_count,
                 std::back_inserter(socket_counters_), [&](const auto& counter) { return counter.group == index; });
}

void EventSet::open() {
    if (!counters_.empty()) return;
    const Tasks tasks = countable_tasks(cpus_.front());
    if (tasks != Tasks{-1}) {
        warn_once(
            "counting this process only, on the listed CPUs; to count all that runs there, "
            "set kernel.perf_event_paranoid to 0 or grant CAP_PERFMON");
    }
    std::vector<CpuCounters> opened;
    std::set<int> sockets;
    for (const auto& cpu : config::describe_machine(cpus_).cpus) {
        auto own = sockets.insert(cpu.socket).second ? socket_counters_ : std::vector<core::SocketCounter>();
        std::erase_if(own, [&](const auto& counter) { return counter.socket != cpu.socket; });
        const CpuCounters& counters = opened.emplace_back(planned_, own, cpu.id, tasks);
        for (std::size_t event = 0; event < group.events.size(); ++event) {
            if (counters.error(event) == 0 || !group.events[event].unavailable.empty()) continue;
            warn_once(fmt::format("{} reads NaN, because perf_event_open fails for it: {}", group.events[event].name,
                                  std::strerror(counters.error(event))));
        }
    }
    counters_ = std::move(opened);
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
