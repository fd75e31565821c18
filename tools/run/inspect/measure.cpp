// --check --measure
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <memory>

#include "config/plan/group_planner.h"
#include "profile/formula.h"
#include "support/text.h"
#include "tools/run/inspect/check.h"
#include "tools/run/inspect/context.h"
#include "tools/run/inspect/counter_commands.h"
#include "tools/run/inspect/kernels.h"

namespace likwid_auto::run {
namespace {

using core::Source;
using profile::Count;

/// The counters of a plan's first group, open on this thread and its sockets.
class OpenGroup {
public:
    explicit OpenGroup(const core::Plan& plan) : planned_(plan.groups[0]) {
        std::map<std::pair<int, std::size_t>, int> leaders;  // By batch and kind of core.
        for (std::size_t column = 0; column < planned_.event_count; ++column) {
            if (planned_.sources.at(column) == Source::page_faults)
                open(column, {.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_PAGE_FAULTS}, {}, -1, 1);
        }
        for (const core::ThreadCounter& counter : planned_.counters()) {
            for (std::size_t kind = 0; kind < counter.encoding_count; ++kind) {
                int& leader = leaders.try_emplace({counter.batch, kind}, -1).first->second;
                const int descriptor = open(counter.event, counter.encodings.at(kind), {}, leader, counter.scale);
                if (leader < 0) leader = std::max(descriptor, -1);
            }
        }
        for (const auto& counter : std::span(plan.socket_counters).first(plan.socket_counter_count)) {
            open(counter.event, counter.encoding, {-1, counter.cpu}, -1, counter.scale);
        }
    }
    OpenGroup(const OpenGroup&) = delete;
    OpenGroup& operator=(const OpenGroup&) = delete;
    ~OpenGroup() {
        for (const Counter& counter : counters_) close(counter.descriptor);
    }

    std::vector<Count> count(const std::function<void()>& loop) {
        for (Counter& counter : counters_) counter.before = reading(counter);
        loop();
        for (Counter& counter : counters_) counter.after = reading(counter);
        std::vector<Count> counts;
        for (std::size_t column = 0; column < planned_.event_count; ++column) counts.push_back(total(column));
        return counts;
    }

private:
    struct Counter {
        std::size_t column;
        int descriptor;
        double scale;
        core::PerfReading before, after;
    };

    int open(std::size_t column, const core::Encoding& encoding, core::PerfTarget target, int leader, double scale) {
        const int descriptor = core::open_perf_event(core::counting_attributes(encoding), target, leader);
        counters_.push_back({column, descriptor, scale, {}, {}});
        return descriptor;
    }

    static core::PerfReading reading(const Counter& counter) {
        core::PerfReading value;
        return read(counter.descriptor, &value, sizeof value) > 0 ? value : core::PerfReading{};
    }

    /// Sums an event's counters, scaled for multiplexing. On a hybrid CPU, a thread's counters each run for a part of
    /// its time, so their sum is scaled. Socket counters run at the same time, so each is scaled by itself.
    [[nodiscard]] Count total(std::size_t column) const {
        const Source source = planned_.sources.at(column);
        if (source == Source::zero) return {0.0};
        double raw = 0;
        double scaled = 0;
        double running = 0;
        for (const Counter& counter : counters_) {
            if (counter.column != column) continue;
            const auto enabled_ns = static_cast<double>(counter.after.enabled_ns - counter.before.enabled_ns);
            const double share = static_cast<double>(counter.after.running_ns - counter.before.running_ns) / enabled_ns;
            const double counted = counter.scale * static_cast<double>(counter.after.count - counter.before.count);
            raw += counted;
            scaled += counted / share;
            running += share;
        }
        const double value = source == Source::socket_counter ? scaled : raw / std::min(running, 1.0);
        return std::isfinite(value) ? Count{value} : Count{};
    }

    const core::PlannedGroup& planned_;
    std::vector<Counter> counters_;
};

/// The value of the event, counter or metric called `name`. Empty if the group has none of that name.
std::optional<Count> value_named(const std::string& name, const profile::Group& group, std::span<const Count> counts) {
    for (std::size_t column = 0; column < group.events.size(); ++column) {
        const profile::Event& event = group.events[column];
        const bool counts_instructions =
            event.name == "INSTR_RETIRED_ANY" || event.name == "RETIRED_INSTRUCTIONS" || event.name == "INST_RETIRED";
        if (event.name == name || event.counter == upper(name) || (name == "instructions" && counts_instructions))
            return counts[column];
    }
    const auto metric = std::ranges::find(group.metrics, name, &profile::Metric::name);
    if (metric == group.metrics.end()) return std::nullopt;
    return profile::GroupFormulas({"", "", group.events, {*metric}}).evaluate(counts, 1, {}).front();
}

class Validation {
public:
    CheckRows rows{{"Group", "Kernel", "Quantity", "Expected", "Measured", "Result"}};
    std::vector<std::string> obstacles;
    int passed = 0;
    int failed = 0;

    void run(const config::GroupDefinition& definition, const config::Host& host) {
        const auto plan = std::make_unique<core::Plan>();
        const profile::Group group = config::GroupPlanner(host, {sched_getcpu()}).add(definition, *plan);
        // Dummy counts for the available events, to find out which metrics can have a value.
        std::vector<Count> possible;
        for (const auto& event : group.events) {
            possible.push_back(event.unavailable.empty() ? Count{1.0} : Count{});
            const bool known =
                event.unavailable.empty() || event.optional || std::ranges::count(obstacles, event.unavailable) > 0;
            if (!known) obstacles.push_back(event.unavailable);
        }
        for (const Kernel& kernel : known_kernels()) {
            std::vector<Count> counts;
            for (const Expectation& expected : kernel.expectations) {
                auto measured = value_named(expected.name, group, possible);
                if (!measured) continue;
                if (measured->value) {
                    if (counts.empty()) counts = OpenGroup(*plan).count(kernel.prepare());
                    measured = value_named(expected.name, group, counts);
                }
                add_result(group.name, kernel, expected, measured.value_or(Count{}).value);
            }
        }
    }

private:
    void add_result(const std::string& group, const Kernel& kernel, const Expectation& expected,
                    std::optional<double> measured) {
        // Formulas are evaluated with a time of one second, so a rate is really a total: drop the "/s" from its unit.
        std::string quantity = expected.name;
        if (quantity.ends_with("/s]")) quantity.erase(quantity.size() - 3, 2);
        rows.push_back({group, kernel.name, quantity, fmt::format("{:.9g}", expected.value)});
        if (!measured) {
            rows.back().emplace_back("n/a");
            return;
        }
        const double error = *measured / expected.value - 1;
        const bool good = std::abs(error) <= expected.tolerance;
        ++(good ? passed : failed);
        rows.back().push_back(fmt::format("{:.9g}", *measured));
        rows.back().push_back(
            fmt::format("{} ({:+.2f}%, allowed {:g}%)", good ? "ok" : "WRONG", 100 * error, 100 * expected.tolerance));
    }
};

/// Keeps the kernels on one core, and so on the socket whose counters are read.
void stay_on_this_cpu() {
    std::array<cpu_set_t, core::max_cpus / CPU_SETSIZE> mask{};
    CPU_SET_S(static_cast<std::size_t>(sched_getcpu()), sizeof mask, mask.data());
    sched_setaffinity(0, sizeof mask, mask.data());
}

}  // namespace

int measure_kernels(const std::vector<std::string>& groups) {
    const config::Host host = config::this_host();
    auto definitions = load_groups(
        groups.empty() ? std::vector<std::string>{"OS|BRANCH|FLOPS_DP|FLOPS_SP|DATA|L2|L3|MEM"} : groups, host);
    if (groups.empty()) std::erase_if(definitions, [](const auto& definition) { return !definition.supported; });
    stay_on_this_cpu();
    Validation validation;
    for (const auto& definition : definitions) validation.run(definition, host);

    fmt::print("Kernels with known counts, on {} ({})\n", host.architecture.label, host.architecture.name);
    print_columns(validation.rows);
    fmt::print("\n{} as expected, {} wrong, {} not measured\n", validation.passed, validation.failed,
               static_cast<int>(validation.rows.size()) - 1 - validation.passed - validation.failed);
    for (const auto& obstacle : validation.obstacles) print_columns({{"n/a:", obstacle}});
    return validation.failed == 0 ? 0 : 1;
}

}  // namespace likwid_auto::run
