#include <functional>
#include <ostream>

#include "tools/report/render/outputs.h"
#include "tools/report/scaling/conclusions.h"
#include "tools/report/scaling/study_output.h"

namespace likwid_auto::report {
namespace {

/// One value for each scale, or null where the region did not run.
void write_series(JsonWriter& json, std::string_view key, const StudyRow& row, auto value) {
    json.key(key).begin_array();
    for (const std::optional<Point>& point : row.points) point ? json.value(std::invoke(value, *point)) : json.null();
    json.end_array();
}

void write_row(JsonWriter& json, const StudyRow& row) {
    json.line().begin_object();
    if (row.site) {
        write_site_fields(json, *row.site);
    } else {
        json.field("kind", "serial").field("name", row.name);
        for (const char* key : {"function", "file", "line", "module"}) json.key(key).null();
    }
    json.field("short_name", row.name);
    write_series(json, "wall_s", row, &Point::wall_s);
    write_series(json, "wall_min_s", row, &Point::least_s);
    write_series(json, "wall_max_s", row, &Point::most_s);
    write_series(json, "speedup", row, &Point::speedup);
    write_series(json, "lost_s", row, &Point::lost_s);
    write_series(json, "margin_s", row,
                 [](const Point& point) { return only_if(point.lost_s.has_value(), point.margin_s); });
    write_series(json, "causes", row, [](const Point& point) {
        std::vector<std::string_view> keys;
        for (const Cause cause : point.clear_causes) keys.push_back(causes[cause].key);
        return keys;
    });
    json.key("lost").begin_object();
    for (const CauseInfo& cause : causes) {
        write_series(json, cause.key, row, [&](const Point& point) {
            return point.causes_s ? std::optional((*point.causes_s)[cause.id]) : std::nullopt;
        });
    }
    json.end_object().end_object();
}

}  // namespace

void write_study_fields(JsonWriter& json, const Study& study) {
    json.field("program", study.program).line().field("warnings", study.warnings).line().field("notes", study.notes);
    json.line().field("verdict", verdict_text(study));
    json.field("next_step", only_if(!study.next_step.empty(), study.next_step)).key("findings").begin_array();
    for (const StudyFinding& finding : study.findings) {
        json.line()
            .begin_object()
            .field("text", finding.text)
            .field("place", only_if(!finding.place.empty(), finding.place));
        json.field("next_step", only_if(!finding.next_step.empty(), finding.next_step)).end_object();
    }
    json.end_array().line().key("runs").begin_array();
    for (std::size_t i = 0; i < study.scales.size(); ++i) {
        const Scale& scale = study.scales[i];
        const Point& point = *study.whole.points[i];
        json.line().begin_object().field("threads", scale.threads).field("ranks", scale.ranks);
        json.field("name", scale_text(study, scale)).field("repeats", scale.repeats).field("noisy", scale.noisy);
        json.field("wall_s", point.wall_s).field("wall_min_s", point.least_s).field("wall_max_s", point.most_s);
        json.field("speedup", point.speedup).field("lost_s", point.lost_s).end_object();
    }
    json.end_array().line().key("regions").begin_array();
    for (const StudyRow& row : study.rows) write_row(json, row);
    write_row(json, study.whole);
    json.end_array();
}

void write_study_json(const Study& study, std::ostream& out) {
    JsonWriter json;
    write_study_fields(json.begin_object().field("schema", json_schema), study);
    out << json.end_object().take() << '\n';
}

}  // namespace likwid_auto::report
