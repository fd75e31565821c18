#include "core/counters/thread_counters.h"

#include <algorithm>
#include <cerrno>

#include "core/base/memory.h"

namespace likwid_auto::core {
namespace {

/// On a hybrid CPU each kind of core has a PMU of its own, and a kernel group cannot span two.
std::uint32_t pmu_of(const Encoding& encoding) noexcept {
    const bool generic = encoding.type == PERF_TYPE_HARDWARE || encoding.type == PERF_TYPE_HW_CACHE;
    return generic ? static_cast<std::uint32_t>(encoding.config >> 32) : encoding.type;
}

/// The leaders of the kernel groups that have been opened for one of our groups.
class Leaders {
public:
    [[nodiscard]] const EventDescriptor* find(std::uint8_t batch, std::uint32_t pmu) const noexcept {
        for (const Leader& leader : std::span(leaders_.data(), count_)) {
            if (leader.batch == batch && leader.pmu == pmu) return leader.descriptor;
        }
        return nullptr;
    }

    void add(std::uint8_t batch, std::uint32_t pmu, const EventDescriptor& descriptor) noexcept {
        leaders_[count_++] = {&descriptor, pmu, batch};
    }

private:
    struct Leader {
        const EventDescriptor* descriptor;
        std::uint32_t pmu;
        std::uint8_t batch;
    };
    std::array<Leader, max_thread_counters * max_core_kinds> leaders_{};
    std::size_t count_ = 0;
};

}  // namespace

int ThreadCounters::open_group(const PlannedGroup& planned, std::span<Counter> counters) noexcept {
    const bool hybrid =
        std::ranges::any_of(planned.counters(), [](const auto& event) { return event.encoding_count > 1; });
    Leaders leaders;
    int failure = 0;
    auto counter = counters.begin();
    for (const ThreadCounter& event : planned.counters()) {
        counter->scale = event.scale;
        counter->kinds = event.encoding_count;
        for (std::size_t kind = 0; kind < counter->kinds; ++kind) {
            const Encoding& encoding = event.encodings[kind];
            const std::uint32_t pmu = hybrid ? pmu_of(encoding) : 0;
            const EventDescriptor* leader = leaders.find(event.batch, pmu);
            perf_event_attr attributes = counting_attributes(encoding);
            attributes.disabled = leader == nullptr;  // Until the kernel group is whole.
            const int error = counter->descriptors[kind].open(attributes, {}, leader);
            counter->leads[kind] = error == 0 && leader == nullptr;
            if (counter->leads[kind]) leaders.add(event.batch, pmu, counter->descriptors[kind]);
            if (error != 0) failure = error;
            if (error == 0 && counter->kinds == 1 && encoding.user_read) counter->page = counter->descriptors[0].map(0);
        }
        ++counter;
    }
    return failure;
}

void ThreadCounters::turn(const Group& group, bool on) noexcept {
    for (const Counter& counter : group.counters) {
        for (std::size_t kind = 0; kind < counter.kinds; ++kind) {
            if (counter.leads[kind])
                counter.descriptors[kind].control(on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE);
        }
    }
}

int ThreadCounters::open(const Plan& plan) noexcept {
    if (groups_.empty()) {
        auto* groups = create<Group>(plan.group_count);
        if (groups == nullptr) return ENOMEM;
        groups_ = {groups, plan.group_count};
    }
    selected_ = max_groups;
    int failure = 0;
    for (std::size_t i = 0; i < groups_.size(); ++i) {
        const std::size_t count = plan.groups[i].thread_counter_count;
        if (count == 0) continue;
        Counter* counters = groups_[i].counters.empty() ? create<Counter>(count) : groups_[i].counters.data();
        if (counters == nullptr) return ENOMEM;
        groups_[i] = {{counters, count}, plan.groups[i].uses_pmu};
        if (const int error = open_group(plan.groups[i], groups_[i].counters)) failure = error;
        turn(groups_[i], true);
    }
    return failure;
}

void ThreadCounters::close(bool mapped) noexcept {
    for (const Group& group : groups_) {
        for (Counter& counter : group.counters) {
            if (mapped) unmap_event(counter.page, 0);
            counter.page = nullptr;
            for (EventDescriptor& descriptor : counter.descriptors) descriptor.close();
        }
    }
}

void ThreadCounters::restore() const noexcept {
    for (const Group& group : groups_) {
        turn(group, false);
        for (const Counter& counter : group.counters) {
            for (std::size_t kind = 0; kind < counter.kinds; ++kind) {
                if (!counter.leads[kind]) counter.descriptors[kind].control(PERF_EVENT_IOC_ENABLE);
            }
        }
        if (group.on) turn(group, true);
    }
}

void ThreadCounters::select(std::size_t group, std::uint64_t cpu_ns) noexcept {
    selected_ = group;
    for (std::size_t i = 0; i < groups_.size(); ++i) {
        Group& other = groups_[i];
        if (i == group || !other.uses_pmu || !other.on) continue;
        turn(other, false);
        other.on = false;
        other.off_since_ns = cpu_ns;
    }
    if (group >= groups_.size()) return;
    // A group that was waiting for its turn on the PMU gets it only when it is enabled anew.
    Group& chosen = groups_[group];
    if (chosen.on) turn(chosen, false);
    chosen.off_ns = chosen.time_off_ns(cpu_ns);
    chosen.on = true;
    turn(chosen, true);
}

CounterReading ThreadCounters::read_from_kernel(const Counter& counter) noexcept {
    // On a hybrid CPU, each kind of core has its own event, which runs only while the thread is on such a core. So only
    // time during which none of them ran is missed.
    PerfReading sum;
    for (std::size_t kind = 0; kind < counter.kinds; ++kind) {
        PerfReading reading;
        if (!counter.descriptors[kind].read(reading)) return {};
        sum = {sum.count + reading.count, std::max(sum.enabled_ns, reading.enabled_ns),
               sum.running_ns + reading.running_ns};
    }
    CounterReading reading = CounterReading::from(sum);
    reading.rough_times = counter.kinds > 1;
    return reading;
}

void ThreadCounters::read(std::size_t group, std::span<CounterReading> readings, std::uint64_t cpu_ns,
                          bool own_thread) const noexcept {
    if (group >= groups_.size() || groups_[group].counters.size() != readings.size()) {
        std::ranges::fill(readings, CounterReading{});
        return;
    }
    for (std::size_t i = 0; i < readings.size(); ++i) {
        const Counter& counter = groups_[group].counters[i];
        const bool done = own_thread && counter.page != nullptr && read_in_user_space(*counter.page, readings[i]);
        if (!done) readings[i] = read_from_kernel(counter);
        readings[i].scale = counter.scale;
        readings[i].missed_ns += groups_[group].time_off_ns(cpu_ns);
    }
}

}  // namespace likwid_auto::core
