#include <cmath>

#include "support/unicode.h"
#include "tools/report/model/short_names.h"
#include "tools/report/table/sections.h"

namespace likwid_auto::report {
namespace {

using core::ConstructFamily;
using profile::Construct;

/// A row of the main table. A construct's row has its region too.
struct Row {
    const Region* region = nullptr;
    const Construct* construct = nullptr;
    const Gap* gap = nullptr;
    double weight_s = 0;  // What it means for the run, by which a brief table chooses.

    [[nodiscard]] bool is_region() const { return region != nullptr && construct == nullptr; }
    [[nodiscard]] bool is(ConstructFamily family) const { return construct != nullptr && construct->is(family); }
    [[nodiscard]] bool has_estimated_time() const { return construct != nullptr && construct->estimated; }
    [[nodiscard]] bool has_estimated_waits() const {
        return is_region() ? region->times.untimed != 0 : has_estimated_time();
    }
};

void add_constructs(std::vector<Row>& rows, const Region& region, double least_s) {
    const auto is_stretch = [](const Construct& construct) { return construct.is(ConstructFamily::stretch); };
    const bool has_one_stretch = std::ranges::count_if(region.constructs, is_stretch) == 1;
    const double threads =
        region.site.kind == RegionKind::program ? 1 : std::fmax(1, static_cast<double>(region.times.threads));
    for (const Construct& construct : region.constructs) {
        // It would only repeat the region's row.
        if (has_one_stretch && is_stretch(construct) && construct.ends_region &&
            (least_s > 0 || construct.kind == core::ConstructKind::stretch))
            continue;
        const double weight_s =
            std::min(construct.time_s / (is_stretch(construct) ? 1 : threads), region.times.wall_so_far_s());
        if (weight_s >= least_s) rows.push_back({&region, &construct, nullptr, weight_s});
    }
}

/// Keeps the weightiest rows, and the program's own.
void keep_weightiest(std::vector<Row>& rows, std::size_t count) {
    std::vector<Row*> ranked;
    ranked.reserve(rows.size());
    for (Row& row : rows) {
        if (row.is_region() && row.region->site.kind == RegionKind::program) row.weight_s = INFINITY;
        ranked.push_back(&row);
    }
    std::ranges::stable_sort(ranked, std::greater{}, &Row::weight_s);
    for (std::size_t i = count; i < ranked.size(); ++i) ranked[i]->weight_s = -1;
    std::erase_if(rows, [](const Row& row) { return row.weight_s < 0; });
}

std::vector<Row> choose_rows(const Screen& screen, std::size_t count) {
    const Report& report = screen.report;
    const double least_s = screen.options.full ? 0 : 0.02 * report.wall_s.value_or(0);
    std::vector<Row> rows;
    std::size_t regions = 0;
    bool has_gaps = !report.shows_all_regions();
    for (const std::size_t index : report.shown) {
        const Region& region = report.regions[index];
        const bool is_program = region.site.kind == RegionKind::program;
        if (is_program && !std::exchange(has_gaps, true)) {
            for (const Gap& gap : report.gaps) {
                if (gap.time_s >= least_s) rows.push_back({nullptr, nullptr, &gap, gap.time_s});
            }
        }
        if ((screen.brief && region.is_idle()) || (!is_program && regions++ >= screen.limit)) continue;
        rows.push_back({&region, nullptr, nullptr, region.times.wall_so_far_s()});
        add_constructs(rows, region, least_s);
    }
    if (screen.brief) keep_weightiest(rows, count);
    return rows;
}

std::string name_cell(const Screen& screen, const Row& row) {
    if (row.gap != nullptr) return gap_name(screen.report, *row.gap);
    if (row.construct != nullptr) return "  " + short_name(row.construct->name);
    return screen.name_of(*row.region) + (row.region->times.open ? " (open)" : "");
}

double time_of(const Row& row) {
    return row.gap != nullptr         ? row.gap->time_s
           : row.construct != nullptr ? row.construct->time_s
                                      : row.region->times.wall_so_far_s();
}

std::uint64_t calls_of(const Row& row) {
    return row.gap != nullptr         ? row.gap->calls
           : row.construct != nullptr ? row.construct->calls
                                      : row.region->times.calls;
}

std::string threads_cell(const Report& report, const Row& row) {
    if (!row.is_region()) return "";
    const MergedTimes& times = row.region->times;
    std::uint64_t threads = times.threads;
    if (row.region->site.kind == RegionKind::program && threads > 0) threads = report.sources[times.slowest].threads;
    if (row.region->site.kind == RegionKind::thread && times.processes == 1) threads += times.open_calls;
    return threads > 0 ? std::to_string(threads) : "n/a";
}

void add_wait_columns(Table& table, const std::vector<Row>& rows) {
    const auto is_team = [](const Row& row) { return row.is_region() && row.region->site.traits().is_team(); };
    for (const auto& wait : core::wait_categories) {
        const auto has_any = [&](const Row& row) { return is_team(row) && row.region->times.team_s[wait.id] > 0; };
        if (wait.id == Category::mpi || (wait.shown == core::Shown::unless_zero && std::ranges::none_of(rows, has_any)))
            continue;
        add_column(table, fmt::format("{} [s]", wait.name), 1 + static_cast<int>(wait.id), rows,
                   [&](const Row& row) -> std::string {
                       if (wait.id == Category::imbalance && row.is(ConstructFamily::stretch))
                           return wait_text(row.construct->imbalance_s);
                       if (!is_team(row)) return "";
                       if (row.region->times.calls == 0) return "n/a";
                       return marked_if(row.has_estimated_waits(),
                                        wait_text(row.region->times.shown_team_s()[wait.id]));
                   });
    }
    // Unlike the team's mean, this is known of a marker too.
    add_column(table, "MPI [s]", 2, rows, [](const Row& row) {
        return row.is_region() && row.region->times.mpi_s > 0 ? wait_text(row.region->times.mpi_s) : "";
    });
    add_column(table, "Wait [s]", 3, rows, [](const Row& row) {
        return row.construct == nullptr ? "" : marked_if(row.has_estimated_waits(), wait_text(row.construct->wait_s));
    });
}

Table table_of(const Screen& screen, const std::vector<Row>& rows) {
    const Report& report = screen.report;
    Table table{{"Region", {}}, {}, {}};
    for (const Row& row : rows) {
        table.names.cells.push_back(name_cell(screen, row));
        table.tones.push_back(row.is_region() && row.region->site.kind == RegionKind::program ? Tone::faint
                                                                                              : Tone::plain);
    }
    const auto bound = [](const Row& row) {
        return row.is_region() && row.region->times.open ? ">" : row.has_estimated_time() ? "~" : "";
    };
    add_column(table, "Kind", 4, rows, [](const Row& row) {
        return std::string(row.gap != nullptr ? "serial" : row.is_region() ? row.region->site.traits().name : "");
    });
    table.columns.back().left_aligned = true;
    add_column(table, "Time [s]", 0, rows, [&](const Row& row) { return bound(row) + seconds_text(time_of(row)); });
    add_column(table, "Run [%]", 1, rows, [&](const Row& row) {
        const bool is_sum = row.construct != nullptr && !row.is(ConstructFamily::stretch);
        return !report.wall_s || is_sum ? "" : bound(row) + percent_text(time_of(row), report.wall_s);
    });
    add_column(table, "Calls", 0, rows, [](const Row& row) { return std::to_string(calls_of(row)); });
    add_column(table, "Threads", 5, rows, [&](const Row& row) { return threads_cell(report, row); });
    const bool has_tasks = std::ranges::any_of(rows, [](const Row& row) { return row.is(ConstructFamily::task); });
    add_column(table, "Per call", has_tasks ? 1 : 6, rows, [](const Row& row) {
        if (row.is_region()) return row.region->times.mean_s ? duration_text(row.region->times.mean_s) : "";
        return marked_if(row.has_estimated_time(), duration_text(time_of(row) / static_cast<double>(calls_of(row))));
    });
    add_wait_columns(table, rows);
    return table;
}

}  // namespace

std::size_t print_regions(Screen& screen, std::size_t rows) {
    const std::vector<Row> chosen = choose_rows(screen, rows);
    for (const Row& row : chosen) {
        if (row.is_region()) screen.regions.push_back(row.region);
    }
    screen.terminal.blank_line();
    if (chosen.empty()) {
        screen.terminal.paragraph("No regions.");
    } else {
        screen.terminal.table(table_of(screen, chosen));
    }
    const auto has_row = [&](std::size_t index) { return !(screen.brief && screen.report.regions[index].is_idle()); };
    return static_cast<std::size_t>(std::ranges::count_if(screen.report.shown, has_row)) - screen.regions.size();
}

void print_spread(Screen& screen) {
    std::vector<const Region*> shared = screen.regions;
    std::erase_if(shared, [](const Region* region) { return region->times.processes < 2; });
    constexpr std::size_t few = 3;
    if (screen.brief && shared.size() > few) shared.resize(few);
    if (shared.empty()) return;
    screen.terminal.heading(screen.report.job ? "Spread between ranks, of the time outside MPI"
                                              : "Spread between processes");
    Table table{{"Region", {}}, {}, {}};
    for (const Region* region : shared) table.names.cells.push_back(screen.name_of(*region));
    const auto add = [&](const char* header, int drop_order, auto cell) {
        add_column(table, header, drop_order, shared, [&](const Region* region) { return cell(region->times); });
    };
    add("Processes", 3, [](const auto& times) { return std::to_string(times.processes); });
    add("Min [s]", 0, [](const auto& times) { return seconds_text(times.least_useful_s); });
    add("Mean [s]", 2, [](const auto& times) { return seconds_text(times.mean_useful_s); });
    add("Max [s]", 0, [](const auto& times) { return seconds_text(times.most_useful_s); });
    add("Slowest", 1, [&](const auto& times) { return legible(process_name(screen.report.sources[times.slowest])); });
    screen.terminal.table(std::move(table));
}

void print_tree(Screen& screen) {
    constexpr std::size_t deepest_indent = 32;
    if (std::ranges::none_of(screen.report.tree, [](const Node& node) { return node.parent.has_value(); })) return;
    std::vector<const Node*> nodes;
    Table table{{"Region", {}}, {}, {}};
    for (const Node& node : screen.report.tree) {
        nodes.push_back(&node);
        table.names.cells.push_back(std::string(2 * std::min(node.depth, deepest_indent), ' ') +
                                    screen.names[node.region]);
    }
    add_column(table, "Time [s]", 0, nodes, [](const Node* node) { return seconds_text(node->wall_s); });
    add_column(table, "Self [s]", 2, nodes, [](const Node* node) { return seconds_text(node->self_s); });
    add_column(table, "Calls", 1, nodes, [](const Node* node) { return std::to_string(node->calls); });
    screen.terminal.heading("Nesting");
    screen.terminal.table(std::move(table));
}

}  // namespace likwid_auto::report
