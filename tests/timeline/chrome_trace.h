// Reads what likwid-auto-report --trace writes.
#pragma once

#include <cmath>
#include <map>
#include <nlohmann/json.hpp>

namespace likwid_auto::test {

struct ChromeSpan {
    std::string process, thread, name, category;
    std::int64_t start_ns = 0;
    std::int64_t end_ns = 0;
    std::size_t depth = 0;
    bool is_open = false;

    [[nodiscard]] double seconds() const { return static_cast<double>(end_ns - start_ns) * 1e-9; }
};

/// By thread and start. Throws unless each thread's spans nest.
inline std::vector<ChromeSpan> spans_of(const nlohmann::json& trace) {
    std::map<int, std::string> processes;
    std::map<int, std::string> threads;
    std::map<int, std::multimap<std::int64_t, ChromeSpan>> by_thread;
    for (const nlohmann::json& event : trace.at("traceEvents")) {
        if (event.at("ph") == "M") {
            if (event.at("name") == "process_name") processes[event.at("pid")] = event.at("args").at("name");
            if (event.at("name") == "thread_name") threads[event.at("tid")] = event.at("args").at("name");
            continue;
        }
        const std::int64_t start_ns = std::llround(event.at("ts").get<double>() * 1000);
        by_thread[event.at("tid")].emplace(
            start_ns,
            ChromeSpan{processes.at(event.at("pid")), threads.at(event.at("tid")), event.at("name"), event.at("cat"),
                       start_ns, start_ns + std::llround(event.at("dur").get<double>() * 1000), 0,
                       event.contains("args")});
    }
    std::vector<ChromeSpan> spans;
    for (auto& [thread, own] : by_thread) {
        std::vector<std::int64_t> ends;
        for (auto& [start_ns, span] : own) {
            while (!ends.empty() && ends.back() <= start_ns && ends.back() < span.end_ns) ends.pop_back();
            if (span.end_ns < start_ns || (!ends.empty() && span.end_ns > ends.back()))
                throw std::runtime_error(span.name + " overlaps another span");
            span.depth = ends.size();
            ends.push_back(span.end_ns);
            spans.push_back(span);
        }
    }
    return spans;
}

}  // namespace likwid_auto::test
