// The data that the report's page draws. Its format is internal, and assets/types.js describes it.
#pragma once

#include "support/json_writer.h"
#include "tools/report/model/model.h"

namespace likwid_auto::report {

/// A list of objects, one for each item.
void write_list(JsonWriter& json, std::string_view name, const auto& items, auto write_fields) {
    json.key(name).begin_array();
    for (const auto& item : items) {
        json.line().begin_object();
        write_fields(item);
        json.end_object();
    }
    json.end_array();
}

// report_data.cpp
void write_report_fields(JsonWriter& json, const Report& report, const Options& options);

// region_data.cpp
/// `regions` and `tree`. `names` has one for each of the report's regions.
void write_regions(JsonWriter& json, const Report& report, const std::vector<std::string>& names);

// time_data.cpp
void write_history(JsonWriter& json, const std::vector<Step>& history);
/// `timeline`, or `timelineProblem` if the run was traced and its trace cannot be read.
void write_timeline(JsonWriter& json, const Report& report);

}  // namespace likwid_auto::report
