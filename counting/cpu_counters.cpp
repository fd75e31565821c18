#include "counting/cpu_counters.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <map>
#include <set>
#include <utility>

#include "config/machine/machine.h"
#include "support/text.h"

namespace likwid_auto::counting {
namespace {

using core::Source;

constexpr core::Encoding software_event(std::uint64_t config) {
    // Context switches happen in kernel mode, so they would read 0 with exclude_kernel.
    return {.type = PERF_TYPE_SOFTWARE, .exclude_kernel = config != PERF_COUNT_SW_CONTEXT_SWITCHES, .config = config};
}

/// The group's events that follow tasks. The three that the preloaded library always counts are plain events here.
std::vector<core::ThreadCounter> task_counters(const core::PlannedGroup& group) {
    std::vector<core::ThreadCounter> counters(group.counters().begin(), group.counters().end());
    for (std::uint16_t event = 0; event < group.event_count; ++event) {
        const auto add = [&](std::uint64_t config) {
            counters.push_back({.event = event, .encoding_count = 1, .encodings = {software_event(config)}});
        };
        if (group.sources[event] == Source::task_clock) add(PERF_COUNT_SW_TASK_CLOCK);
        if (group.sources[event] == Source::page_faults) add(PERF_COUNT_SW_PAGE_FAULTS);
        if (group.sources[event] == Source::context_switches) add(PERF_COUNT_SW_CONTEXT_SWITCHES);
    }
    return counters;
}

perf_event_attr attributes_for(core::Encoding encoding, core::PerfTarget target) {
    encoding.user_read = false;
    perf_event_attr attributes = core::counting_attributes(encoding);
    attributes.inherit = target.pid >= 0;
    return attributes;
}

}  // namespace

OpenEvent::OpenEvent(const core::Encoding& encoding, core::PerfTarget target, const OpenEvent* leader)
    : fd_(core::open_perf_event(attributes_for(encoding, target), target, leader != nullptr ? leader->fd_ : -1)) {}

OpenEvent::OpenEvent(OpenEvent&& other) noexcept : fd_(std::exchange(other.fd_, -EBADF)) {}

OpenEvent::~OpenEvent() {
    if (fd_ >= 0) close(fd_);
}

std::optional<core::PerfReading> OpenEvent::read() const {
    core::PerfReading reading;
    if (::read(fd_, &reading, sizeof reading) != sizeof reading) return std::nullopt;
    return reading;
}

bool may_count_whole_cpu(int cpu) { return OpenEvent(software_event(PERF_COUNT_SW_DUMMY), {-1, cpu}).error() == 0; }

Tasks countable_tasks(int cpu) {
    if (may_count_whole_cpu(cpu)) return {-1};
    Tasks tasks;
    for (const auto& entry : std::filesystem::directory_iterator("/proc/self/task")) {
        tasks.push_back(std::stoi(entry.path().filename()));
    }
    return tasks;
}

CpuCounters::CpuCounters(const core::PlannedGroup& group, const std::vector<core::SocketCounter>& socket_counters,
                         int cpu, const Tasks& tasks)
    : errors_(group.event_count) {
    for (std::size_t event = 0; event < errors_.size(); ++event) {
        if (group.sources[event] == Source::unavailable) errors_[event] = ENOENT;
    }
    for (const pid_t task : tasks) open_for_task(group, {task, cpu});
    for (const auto& counter : socket_counters) {
        counters_.push_back({OpenEvent(counter.encoding, {-1, counter.cpu}), counter.event, counter.scale, true, {}});
        if (const int error = counters_.back().descriptor.error()) errors_[counter.event] = error;
    }
}

void CpuCounters::open_for_task(const core::PlannedGroup& group, core::PerfTarget target) {
    std::optional<std::size_t> clock;
    if (target.pid >= 0 && group.uses_pmu) {
        clock = clocks_.size();
        clocks_.emplace_back(software_event(PERF_COUNT_SW_TASK_CLOCK), target);
    }
    std::map<std::uint8_t, std::size_t> leaders;  // Each batch's group leader, as an index into counters_.
    for (const core::ThreadCounter& planned : task_counters(group)) {
        int error = 0;
        // A hybrid CPU has one encoding for each kind of core. Keep the first that opens on this CPU.
        for (const auto& encoding : std::span(planned.encodings).first(planned.encoding_count)) {
            const bool on_pmu = encoding.type != PERF_TYPE_SOFTWARE;
            const auto leader = on_pmu ? leaders.find(planned.batch) : leaders.end();
            OpenEvent descriptor(encoding, target,
                                 leader == leaders.end() ? nullptr : &counters_[leader->second].descriptor);
            error = descriptor.error();
            if (error != 0) continue;
            if (on_pmu) leaders.emplace(planned.batch, counters_.size());
            counters_.push_back({std::move(descriptor), planned.event, planned.scale, on_pmu, clock});
            break;
        }
        if (error != 0 && error != ESRCH) errors_[planned.event] = error;  // A thread that has ended adds nothing.
    }
}

core::CounterReading CpuCounters::read(const Counter& counter) const {
    auto reading = counter.descriptor.read();
    if (!reading) return {};
    if (!counter.multiplexed) {
        reading->enabled_ns = reading->running_ns;
    } else if (counter.clock) {
        const auto on_cpu = clocks_[*counter.clock].read();
        if (!on_cpu) return {};
        reading->enabled_ns = on_cpu->running_ns;
    }
    core::CounterReading result = core::CounterReading::from(*reading);
    result.rough_times = counter.clock.has_value();
    return result;
}

std::vector<profile::Count> CpuCounters::advance() {
    std::vector<core::EventValue> sums(errors_.size(), {0});
    for (Counter& counter : counters_) {
        const core::CounterReading now = read(counter);
        const auto interval_ns =
            core::elapsed(counter.last.running_ns + counter.last.missed_ns, now.running_ns + now.missed_ns);
        const core::CounterTotals counted = core::count_between(std::exchange(counter.last, now), now, interval_ns);
        sums[counter.event].add(core::counter_value(counted), counter.scale);
    }
    std::vector<profile::Count> counts(errors_.size());
    for (std::size_t event = 0; event < counts.size(); ++event) {
        if (errors_[event] == 0) counts[event] = profile::to_count(sums[event]);
    }
    return counts;
}

GroupOnCpus open_on_cpus(const profile::Group& group, const core::PlannedGroup& planned,
                         const std::vector<core::SocketCounter>& socket_counters, const std::vector<int>& cpus,
                         const Tasks& tasks) {
    GroupOnCpus opened;
    std::set<int> sockets;
    for (const profile::Cpu& cpu : config::describe_machine(cpus).cpus) {
        auto own = sockets.insert(cpu.socket).second ? socket_counters : std::vector<core::SocketCounter>();
        std::erase_if(own, [&](const auto& counter) { return counter.socket != cpu.socket; });
        const CpuCounters& counters = opened.cpus.emplace_back(planned, own, cpu.id, tasks);
        for (std::size_t event = 0; event < group.events.size(); ++event) {
            if (counters.error(event) == 0 || !group.events[event].unavailable.empty()) continue;
            opened.failures.insert(fmt::format("{} reads NaN, because perf_event_open fails for it: {}",
                                               group.events[event].name, std::strerror(counters.error(event))));
        }
    }
    return opened;
}

std::vector<core::SocketCounter> socket_counters_of(const core::Plan& plan, std::size_t group) {
    std::vector<core::SocketCounter> counters;
    std::ranges::copy_if(plan.sockets(), std::back_inserter(counters),
                         [&](const auto& counter) { return counter.group == group; });
    return counters;
}

}  // namespace likwid_auto::counting
