// Runs a subject, and looks things up in the report's JSON.
#pragma once

#include <nlohmann/json.hpp>

#include "tests/preload/subjects.h"

namespace likwid_auto::test {

using Json = nlohmann::json;

inline Json report_on(const Arguments& arguments, const Environment& environment = {}) {
    return Json::parse(measure(arguments, environment).json);
}

/// The region with this function or name. Throws unless there is just one.
inline Json region_in(const Json& report, const std::string& name) {
    std::vector<Json> found;
    for (const Json& region : report.at("regions")) {
        if (region.at("function") == name || region.at("name") == name) found.push_back(region);
    }
    if (found.size() != 1) throw std::runtime_error("not just one region '" + name + "' in " + report.dump());
    return found.front();
}

/// A region's constructs of one exact kind, by line.
inline std::vector<Json> constructs_of(const Json& region, const std::string& detail) {
    std::vector<Json> found;
    for (const Json& construct : region.at("constructs")) {
        if (construct.at("detail") == detail) found.push_back(construct);
    }
    std::ranges::sort(found, {}, [](const Json& construct) { return construct.value("line", Json()); });
    return found;
}

inline double seconds_in(const Json& object, const char* key) { return object.at(key).get<double>(); }

/// The number of the line of a subject that ends with this comment.
inline int line_marked(const std::string& file, const std::string& mark) {
    const std::string text = read_file(source("tests/breakdown/programs/" + file));
    const std::size_t at = text.find(mark);
    if (at == std::string::npos) throw std::runtime_error("no " + mark + " in " + file);
    return 1 + static_cast<int>(count_occurrences(text.substr(0, at), "\n"));
}

}  // namespace likwid_auto::test
