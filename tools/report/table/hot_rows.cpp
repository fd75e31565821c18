#include "support/unicode.h"
#include "tools/report/analysis/hot_spots.h"
#include "tools/report/model/hot_wording.h"
#include "tools/report/table/sections.h"

namespace likwid_auto::report {
namespace {

/// A function, one of its lines, or the time in waits.
struct HotRow {
    const HotSpot* spot = nullptr;
    const HotLine* line = nullptr;
    Weight weight;

    [[nodiscard]] bool is_function() const { return spot != nullptr && line == nullptr; }
};

/// `lines` is the most lines under each function. A function with one line has that in its own row.
std::vector<HotRow> choose_hot_rows(const HotSpots& hot, std::size_t functions, std::size_t lines) {
    const double least_share = lines == 0 ? 0.02 : 0.005;
    const auto counts = [&](const Weight& weight) { return !is_too_rare(weight) && hot.share(weight) >= least_share; };
    std::vector<HotRow> rows;
    for (const HotSpot& spot : std::span(hot.spots).first(std::min(functions, hot.spots.size()))) {
        if (!counts(spot.weight) && !rows.empty()) break;
        rows.push_back({&spot, nullptr, spot.weight});
        if (spot.lines.size() < 2 || !counts(spot.lines[1].weight)) continue;
        for (const HotLine& line : std::span(spot.lines).first(std::min(lines, spot.lines.size()))) {
            if (counts(line.weight)) rows.push_back({&spot, &line, line.weight});
        }
    }
    if (!is_too_rare(hot.waiting) && hot.share(hot.waiting) >= (lines == 0 ? 0.05 : least_share))
        rows.push_back({nullptr, nullptr, hot.waiting});
    return rows;
}

void print_hot_table(Screen& screen, const HotSpots& hot, const std::vector<HotRow>& rows, std::string header,
                     bool with_regions) {
    const MergedSamples& samples = *screen.report.samples;
    const std::size_t cell_width = screen.options.width / 4;
    Table table{{std::move(header), {}}, {}, {}};
    for (const HotRow& row : rows) {
        table.names.cells.push_back(row.line != nullptr   ? "  " + line_text(samples, *row.spot, *row.line)
                                    : row.spot != nullptr ? function_text(samples.frames[row.spot->function])
                                                          : "[waiting, on a CPU]");
        table.tones.push_back(row.spot == nullptr ? Tone::faint : Tone::plain);
    }
    add_column(table, "Work [%]", 0, rows,
               [&](const HotRow& row) { return row.spot == nullptr ? "" : estimate_text(hot.share(row.weight)); });
    add_column(table, "CPU [s]", 1, rows, [](const HotRow& row) { return fmt::format("~{:.2f}", row.weight.seconds); });
    const auto add_text = [&](const char* title, int drop_order, std::size_t width, auto text) {
        const std::size_t before = table.columns.size();
        add_column(table, title, drop_order, rows, [&](const HotRow& row) {
            return row.is_function() ? shorten(legible(text(*row.spot)), width) : "";
        });
        if (table.columns.size() > before) table.columns.back().left_aligned = true;
    };
    add_text("Hottest line", 1, cell_width + 8, [&](const HotSpot& spot) { return where_text(samples, spot); });
    add_text("Loop", 2, cell_width, [&](const HotSpot& spot) { return loop_text(samples, spot); });
    add_text("Mostly in", 3, cell_width, [&](const HotSpot& spot) -> std::string {
        if (!with_regions || screen.report.regions.size() < 2) return "";
        return spot.region ? screen.names[*spot.region] : spot.mostly_serial ? "serial code" : "main thread";
    });
    screen.terminal.table(std::move(table));
}

std::string samples_text(const HotSpots& hot) { return fmt::format("estimated from {} samples", hot.work.samples); }

void print_part(Screen& screen, const std::string& name, const HotSpots& hot, std::size_t functions) {
    constexpr std::size_t lines = 4;
    if (hot.spots.empty()) return;
    screen.terminal.heading(fmt::format("Hot spots in {}, {}", name, samples_text(hot)));
    print_hot_table(screen, hot, choose_hot_rows(hot, functions, lines), "Function", false);
}

}  // namespace

std::size_t top_hot_spot_lines(const Screen& screen, std::size_t functions) {
    if (screen.report.hot.spots.empty() || !screen.options.regions.empty() || !screen.options.kinds.empty()) return 0;
    return 2 + choose_hot_rows(screen.report.hot, functions, 0).size();
}

void print_top_hot_spots(Screen& screen, std::size_t functions) {
    const HotSpots& hot = screen.report.hot;
    if (top_hot_spot_lines(screen, functions) == 0) return;
    screen.terminal.blank_line();
    const std::string header = fmt::format("Hot spots (estimates, {} samples)", hot.work.samples);
    print_hot_table(screen, hot, choose_hot_rows(hot, functions, 0), header, true);
}

void print_hot_spots_by_region(Screen& screen) {
    const Report& report = screen.report;
    if (!report.samples) return;
    const std::size_t functions = screen.regions.size() == 1 ? 20 : screen.options.full ? 10 : 5;
    for (const Region* region : screen.regions) {
        const bool is_repeated =
            region->site.kind == RegionKind::program && report.shows_all_regions() && report.regions.size() > 1;
        if (!is_repeated) print_part(screen, screen.name_of(*region), region->hot, functions);
    }
    if (report.shows_all_regions() && report.regions.size() > 1)
        print_part(screen, "serial code", report.serial_hot, functions);
    const auto has_none = [](const Region* region) {
        return region->hot.spots.empty() && !region->site.traits().on_device();
    };
    if (std::ranges::any_of(screen.regions, has_none)) {
        screen.terminal.blank_line();
        screen.terminal.paragraph(
            fmt::format("A region with under {} samples of work shows no hot spots.", HotSpots::least_samples),
            Tone::faint);
    }
}

}  // namespace likwid_auto::report
