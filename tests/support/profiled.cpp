#include "tests/support/profiled.h"

#include <unistd.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "core/counters/perf_event.h"

namespace likwid_auto::test {
namespace {

using nlohmann::json;

template <typename T>
T field(const json& object, const char* key) {
    return !object.contains(key) || object.at(key).is_null() ? T{} : object.at(key).get<T>();
}

Events events_of(const json& object) {
    Events events;
    for (const auto& [name, value] : object.at("events").items()) {
        events[name] = value.is_null() ? std::nullopt : std::optional(value.get<double>());
    }
    return events;
}

RegionResult region_of(const json& object) {
    const auto text = [&](const char* key) { return field<std::string>(object, key); };
    RegionResult region{text("kind"),
                        text("name"),
                        text("function"),
                        text("file"),
                        text("module"),
                        text("group"),
                        field<int>(object, "line"),
                        object.at("calls"),
                        object.at("wall_s"),
                        field<double>(object, "imbalance_s"),
                        field<double>(object, "shortest_s"),
                        field<double>(object, "mean_s"),
                        field<double>(object, "longest_s"),
                        events_of(object),
                        {}};
    for (const json& row : object.at("threads")) {
        region.threads.push_back({row.at("process"), row.at("thread"),
                                  row.at("cpu").is_null() ? -1 : row.at("cpu").get<int>(), row.at("calls"),
                                  row.at("work_s"), field<double>(row, "wait_s"), field<double>(row, "lock_s"),
                                  events_of(row)});
    }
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
        if (region.kind == kind) calls[region.function.empty() ? region.name : region.function] += region.calls;
    }
    return calls;
}

Results read_results(const std::string& path) {
    const Outcome report = run({built("bin/likwid-auto-report"), "--json", path});
    if (report.status != 0) throw std::runtime_error("the report failed: " + report.err);
    const json document = json::parse(report.out);
    Results results{document.at("complete"),
                    field<double>(document, "wall_s"),
                    document.at("processes").size(),
                    {},
                    {},
                    report.out};
    for (const json& note : document.at("notes")) results.notes += note.get<std::string>() + '\n';
    for (const json& region : document.at("regions")) results.regions.push_back(region_of(region));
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
