#include <numeric>

#include "tools/report/model/wording.h"
#include "tools/report/render/terminal.h"
#include "tools/report/scaling/conclusions.h"
#include "tools/report/scaling/study_output.h"

namespace likwid_auto::report {
namespace {

using Rows = std::vector<const StudyRow*>;

std::string speedup_text(const Point& point) { return point.speedup ? fmt::format("{:.2f}", *point.speedup) : "n/a"; }

/// A figure inside its margin stands in brackets.
std::string loss_text(std::optional<double> seconds, bool is_clear) {
    if (!seconds) return "n/a";
    const std::string text = std::abs(*seconds) < 0.0005 && !is_clear ? "0.000" : seconds_text(seconds);
    return is_clear ? text : '(' + text + ')';
}

void print_findings(Terminal& terminal, const Study& study, std::size_t most) {
    terminal.heading(verdict_text(study));
    terminal.paragraph(study.next_step, Tone::plain, "Next: ");
    for (std::size_t i = 0; i < std::min(most, study.findings.size()); ++i) {
        const std::string lead = fmt::format("{}. ", i + 1);
        terminal.paragraph(study.findings[i].text, Tone::warning, lead);
        terminal.paragraph(study.findings[i].next_step, Tone::plain, std::string(lead.size(), ' ') + "Next: ");
    }
}

void print_scales(Terminal& terminal, const Study& study) {
    std::vector<std::size_t> all(study.scales.size());
    std::iota(all.begin(), all.end(), std::size_t{0});
    Table table{{"The whole program", {}}, {}, {}};
    for (const Scale& scale : study.scales) table.names.cells.push_back(scale_text(study, scale));
    const auto at = [&](std::size_t i) -> const Point& { return *study.whole.points[i]; };
    add_column(table, "Time [s]", 0, all, [&](std::size_t i) { return seconds_text(at(i).wall_s); });
    add_column(table, "Spread [s]", 1, all, [&](std::size_t i) {
        return study.scales[i].repeats < 2 ? "" : seconds_text(at(i).least_s) + " - " + seconds_text(at(i).most_s);
    });
    add_column(table, "Speed-up", 0, all, [&](std::size_t i) { return speedup_text(at(i)); });
    add_column(table, "Efficiency [%]", 2, all, [&](std::size_t i) {
        return percent_text(at(i).speedup.value_or(NAN) * study.scales.front().size(), study.scales[i].size());
    });
    add_column(table, "Lost [s]", 0, all,
               [&](std::size_t i) { return i == 0 ? "" : loss_text(at(i).lost_s, at(i).is_clear()); });
    terminal.blank_line();
    terminal.table(std::move(table));
}

Table table_of(std::string header, const Rows& rows) {
    Table table{{std::move(header), {}}, {}, {}};
    for (const StudyRow* row : rows) table.names.cells.push_back(row->name);
    return table;
}

void print_times(Terminal& terminal, const Study& study, const Rows& rows) {
    Table table = table_of("Time [s], and speed-up", rows);
    for (std::size_t i = 0; i < study.scales.size(); ++i) {
        add_column(table, scale_text(study, study.scales[i]), 0, rows, [&](const StudyRow* row) -> std::string {
            const std::optional<Point>& point = row->points[i];
            if (!point) return "not run";
            if (i == 0 || !point->speedup) return seconds_text(point->wall_s);
            return fmt::format("{} {:>5}x", seconds_text(point->wall_s), speedup_text(*point));
        });
    }
    terminal.blank_line();
    terminal.table(std::move(table));
}

void print_losses(Terminal& terminal, const Study& study, Rows rows) {
    std::erase_if(rows, [](const StudyRow* row) { return !row->points.back() || !row->points.back()->lost_s; });
    rows.push_back(&study.whole);
    Table table = table_of(fmt::format("Lost at {} [s]", scale_text(study, study.scales.back())), rows);
    table.names.cells.back() = "the whole program";
    const auto add = [&](std::string_view header, auto cell) {
        add_column(table, std::string(header), 0, rows, [&](const StudyRow* row) { return cell(*row->points.back()); });
    };
    add("Lost", [](const Point& point) { return loss_text(point.lost_s, point.is_clear()); });
    add("Margin", [](const Point& point) { return wait_text(point.margin_s); });
    const double visible_s = 0.005 * study.whole.points.back()->wall_s;
    for (const CauseInfo& cause : causes) {
        const auto loss_s = [&](const Point& point) { return point.causes_s ? (*point.causes_s)[cause.id] : 0; };
        if (std::ranges::none_of(rows, [&](auto* row) { return std::abs(loss_s(*row->points.back())) >= visible_s; }))
            continue;
        add(cause.name, [&](const Point& point) {
            return point.causes_s ? loss_text(loss_s(point), point.blames(cause.id)) : "n/a";
        });
        const auto is_clear = [&](auto* row) { return row->points.back()->blames(cause.id); };
        table.columns.back().drop_order = std::ranges::any_of(rows, is_clear) ? 0 : 1;
    }
    terminal.blank_line();
    terminal.table(std::move(table));
}

}  // namespace

void write_study_table(const Study& study, const Options& options, std::ostream& out) {
    constexpr std::size_t usual_rows = 8;
    constexpr std::size_t usual_findings = 3;
    const bool is_brief = !options.full && !options.top;
    Terminal terminal(out, options);
    terminal.paragraph(fmt::format("{}: {}", study.program, study_facts(study)), Tone::bold);
    for (const std::string& warning : study.warnings) terminal.paragraph(warning, Tone::warning, "Warning: ");
    print_findings(terminal, study, is_brief ? usual_findings : SIZE_MAX);
    print_scales(terminal, study);
    Rows rows;
    for (const StudyRow& row : study.rows) {
        if (!is_brief || rows.size() < usual_rows) rows.push_back(&row);
    }
    if (!rows.empty()) print_times(terminal, study, rows);
    print_losses(terminal, study, rows);
    if (rows.size() < study.rows.size())
        terminal.paragraph(fmt::format("... and {} more; --full shows all.", study.rows.size() - rows.size()),
                           Tone::faint);
    terminal.heading("Notes");
    terminal.paragraph("A figure in brackets is no loss beyond its margin, and so proves nothing.", Tone::plain, "- ");
    for (const std::string& note : study.notes) terminal.paragraph(note, Tone::plain, "- ");
}

}  // namespace likwid_auto::report
