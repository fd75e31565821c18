#include "tests/support/profiled.h"

#include <unistd.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "core/counters/perf_event.h"

namespace likwid_auto::test {
namespace {

using nlohmann::json;

/// Throws if the key is missing.
template <typename T = double>
std::optional<T> nullable(const json& object, const std::string& key) {
    const json& value = object.at(key);
    return value.is_null() ? std::nullopt : std::optional(value.get<T>());
}

Events events_of(const json& object) {
    const json& values = object.at("events");
    Events events;
    for (const auto& [name, value] : values.items()) events[name] = nullable(values, name);
    return events;
}

ThreadResult thread_of(const json& row, const json& processes) {
    ThreadResult thread;
    thread.process = row.at("process");
    thread.thread = row.at("thread");
    thread.cpu = nullable<int>(row, "cpu");
    thread.calls = row.at("calls");
    thread.work_s = row.at("work_s");
    thread.wait_s = nullable(row, "wait_s");
    thread.events = events_of(row);
    // A process without a pid comes from a marker file without a profile, and its rows have no further keys.
    if (processes.at(row.at("process").get<std::size_t>()).at("pid").is_null()) return thread;
    thread.barrier_s = nullable(row, "barrier_s");
    thread.closing_s = nullable(row, "closing_s");
    thread.lock_s = nullable(row, "lock_s");
    thread.cpu_s = nullable(row, "cpu_s");
    return thread;
}

RegionResult region_of(const json& object, const json& processes) {
    RegionResult region{.kind = object.at("kind"),
                        .name = object.at("name"),
                        .group = object.at("group"),
                        .function = nullable<std::string>(object, "function"),
                        .file = nullable<std::string>(object, "file"),
                        .module = nullable<std::string>(object, "module"),
                        .line = nullable<int>(object, "line"),
                        .calls = object.at("calls"),
                        .wall_s = object.at("wall_s"),
                        .team_work_s = nullable(object, "team_work_s"),
                        .imbalance_s = nullable(object, "imbalance_s"),
                        .team_lock_s = nullable(object, "team_lock_s"),
                        .fork_s = nullable(object, "fork_s"),
                        .shortest_s = nullable(object, "shortest_s"),
                        .mean_s = nullable(object, "mean_s"),
                        .longest_s = nullable(object, "longest_s"),
                        .events = events_of(object),
                        .threads = {}};
    for (const json& row : object.at("threads")) region.threads.push_back(thread_of(row, processes));
    return region;
}

}  // namespace

const RegionResult& Results::region(const std::string& name, const std::string& group) const {
    std::vector<const RegionResult*> found;
    std::string known;
    for (const auto& region : regions) {
        if ((region.name == name || region.function == name) && (group.empty() || region.group == group))
            found.push_back(&region);
        known += "\n  " + region.name + " [" + region.group + "]";
    }
    if (found.size() != 1) throw std::runtime_error("not just one region '" + name + "' among:" + known);
    return *found[0];
}

std::map<std::string, std::uint64_t> Results::calls(const std::string& kind) const {
    std::map<std::string, std::uint64_t> calls;
    for (const auto& region : regions) {
        if (region.kind == kind) calls[region.function.value_or(region.name)] += region.calls;
    }
    return calls;
}

Results read_results(const std::string& path) {
    const Outcome report = run({built("bin/likwid-auto-report"), "--json", path});
    if (report.status != 0) throw std::runtime_error("the report failed: " + report.err);
    const json document = json::parse(report.out);
    const json& processes = document.at("processes");
    Results results{document.at("complete"),
                    document.at("running"),
                    nullable(document, "wall_s"),
                    processes.size(),
                    {},
                    {},
                    report.out};
    for (const json& note : document.at("notes")) results.notes += note.get<std::string>() + '\n';
    for (const json& region : document.at("regions")) results.regions.push_back(region_of(region, processes));
    return results;
}

Environment preloaded(Environment environment) {
    std::string& preload = environment["LD_PRELOAD"];
    preload = built("lib/liblikwid_auto.so") + (preload.empty() ? "" : ":") + preload;
    return environment;
}

Profiled::Profiled(const Arguments& arguments, const Environment& environment)
    : outcome(run(arguments, preloaded(environment), directory.path())) {}

std::string without_our_lines(const std::string& text) {
    std::istringstream lines(text);
    std::string kept;
    for (std::string line; std::getline(lines, line);) {
        if (!line.starts_with("likwid-auto: ")) kept += line + '\n';
    }
    return kept;
}

std::size_t count_occurrences(const std::string& text, const std::string& part) {
    std::size_t count = 0;
    for (auto at = text.find(part); at != std::string::npos; at = text.find(part, at + part.size())) ++count;
    return count;
}

bool perf_event_works() {
    const int fd = core::open_perf_event(
        core::counting_attributes({.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_PAGE_FAULTS}));
    return fd >= 0 && close(fd) == 0;
}

}  // namespace likwid_auto::test
