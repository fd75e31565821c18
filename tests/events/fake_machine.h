// A fake sysfs tree to plan on, with a model of the kernel that decides what opens.
#pragma once

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cerrno>

#include "config/plan/group_planner.h"
#include "tests/support/command.h"

namespace likwid_auto::config {

/// Two sockets, with CPUs 0-3 and 4-7.
class FakeMachine : public testing::Test {
protected:
    FakeMachine() {
        setenv("HOME", root.path().c_str(), 1);
        set_paranoid(2);
        root.write("sys/devices/system/cpu/online", "0-7\n");
        for (int cpu = 0; cpu < 8; ++cpu) {
            const auto topology = fmt::format("sys/devices/system/cpu/cpu{}/topology/", cpu);
            root.write(topology + "physical_package_id", cpu < 4 ? "0\n" : "1\n");
            root.write(topology + "core_siblings_list", cpu < 4 ? "0-3\n" : "4-7\n");
        }
    }

    void set_paranoid(int level) {
        paranoid = level;
        root.write("proc/sys/kernel/perf_event_paranoid", fmt::format("{}\n", level));
    }

    void add_pmu(const std::string& name, int type, std::map<std::string, std::string> files = {}) {
        files.insert(
            {{"type", std::to_string(type)}, {"format/event", "config:0-7,32-35"}, {"format/umask", "config:8-15"}});
        for (const auto& [file, text] : files)
            root.write(std::filesystem::path("sys/bus/event_source/devices") / name / file, text + "\n");
        has_core = has_core || name == "cpu" || files.contains("cpus");
    }

    void add_xeon_pmus() {
        add_pmu("cpu", 4,
                {{"format/inv", "config:23"},
                 {"format/ldlat", "config1:0-15"},
                 {"events/mem-loads", "event=0xcd,umask=0x1,ldlat=3"}});
        for (const int channel : {0, 2, 10})
            add_pmu(fmt::format("uncore_imc_{}", channel), 20 + channel, {{"cpumask", "0,4"}});
        add_pmu("uncore_imc_free_running_0", 40, {{"cpumask", "0,4"}});
        add_pmu("power", 50,
                {{"cpumask", "0,4"},
                 {"events/energy-pkg", "event=0x02"},
                 {"events/energy-pkg.scale", "2.3283064365386962890625e-10"}});
    }

    int open(std::span<const core::Encoding> batch, core::PerfTarget target) const {
        if (denial != 0) return denial;
        if (target.pid == -1) return paranoid > 0 ? EACCES : batch[0].exclude_kernel ? EINVAL : 0;
        for (const core::Encoding& encoding : batch) {
            if (!encoding.exclude_kernel && paranoid > 1) return EACCES;
            if (encoding.type != PERF_TYPE_SOFTWARE && !has_core) return ENOENT;
            if (encoding.type == PERF_TYPE_HARDWARE && encoding.config == PERF_COUNT_HW_BUS_CYCLES) return ENOENT;
            if (encoding.user_read && refuses_user_reads) return EOPNOTSUPP;
            if (encoding.type != PERF_TYPE_RAW) continue;
            // Intel's driver has these two rules.
            if ((encoding.config & 0x200000) != 0 && paranoid > 0) return EACCES;
            if ((encoding.config & ~0x700U) == 0x8000 && batch[0].config != 0x400) return EINVAL;
        }
        return batch[0].type != PERF_TYPE_SOFTWARE && batch.size() > registers ? EINVAL : 0;
    }

    Host host() const {
        return {find_architecture(architecture), root.path(),
                [this](std::span<const core::Encoding> batch, core::PerfTarget target) { return open(batch, target); },
                page_bytes};
    }

    void plan(std::vector<std::string> events, const std::vector<int>& cpus = {0, 1, 2, 3, 4, 5, 6, 7}) {
        planned = {};
        planned.plan = std::make_unique<core::Plan>();
        planned.settings = settings;
        planned.settings.events = std::move(events);
        plan_events(planned, cpus, host());
        ASSERT_EQ(planned.plan->group_count, planned.groups.size());
    }

    struct Column : core::ThreadCounter {
        core::Source source;
    };

    Column event(std::size_t column) const {
        const core::PlannedGroup& group = planned.plan->groups[0];
        const auto counters = group.counters();
        const auto counter = std::ranges::find(counters, column, &core::ThreadCounter::event);
        return {counter == counters.end() ? core::ThreadCounter{} : *counter, group.sources.at(column)};
    }
    std::size_t column_of(const std::string& name) const {
        const auto& events = planned.groups.at(0).events;
        return static_cast<std::size_t>(std::ranges::find(events, name, &profile::Event::name) - events.begin());
    }

    const std::string& reason(std::size_t column) const { return planned.groups[0].events.at(column).unavailable; }

    /// "group.event socket cpu type config" for each.
    std::vector<std::string> socket_counters() const {
        std::vector<std::string> lines;
        for (const auto& counter : std::span(planned.plan->socket_counters).first(planned.plan->socket_counter_count)) {
            lines.push_back(fmt::format("{}.{} S{} cpu{} {} {:#x}", counter.group, counter.event, counter.socket,
                                        counter.cpu, counter.encoding.type, counter.encoding.config));
        }
        return lines;
    }

    test::Scratch root;
    std::string architecture = "SPR";
    int paranoid = 2;
    int denial = 0;
    std::size_t registers = 8;
    std::size_t page_bytes = 4096;
    Settings settings;
    bool has_core = false;
    bool refuses_user_reads = false;
    Planned planned;
};

}  // namespace likwid_auto::config
