#include "tools/report/page/pages.h"

#include <ostream>

#include "page_files.h"
#include "tools/report/page/page_data.h"
#include "tools/report/scaling/conclusions.h"
#include "tools/report/scaling/study_output.h"

namespace likwid_auto::report {
namespace {

constexpr auto has_colour = [](const auto& part) { return page_style.find(part.key) != std::string_view::npos; };
static_assert(std::ranges::all_of(core::categories, has_colour) && std::ranges::all_of(causes, has_colour),
              "page.css needs a rule for each category's key");

void fill_in(std::string_view views, std::string_view script, std::string_view data, std::ostream& out) {
    const std::map<std::string_view, std::string_view> fillings{
        {"style", page_style}, {"views", views}, {"script", script}, {"data", data}};
    std::string_view rest = page_frame;
    for (auto open = rest.find("{{"); open != std::string_view::npos; open = rest.find("{{")) {
        const auto close = rest.find("}}", open);
        out << rest.substr(0, open) << fillings.at(rest.substr(open + 2, close - open - 2));
        rest.remove_prefix(close + 2);
    }
    out << rest;
}

}  // namespace

void write_report_page(const Report& report, const Options& options, std::ostream& out) {
    JsonWriter json(legible);
    write_report_fields(json.begin_object(), report, options);
    fill_in(report_views, report_script, json.end_object().take(), out);
}

void write_study_page(const Study& study, std::ostream& out) {
    JsonWriter json(legible);
    write_study_fields(json.begin_object().field("facts", study_facts(study)), study);
    write_list(json, "causes", causes,
               [&](const CauseInfo& cause) { json.field("key", cause.key).field("name", cause.name); });
    fill_in(study_views, study_script, json.end_object().take(), out);
}

}  // namespace likwid_auto::report
