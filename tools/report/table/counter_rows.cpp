#include <map>

#include "tools/report/analysis/totals.h"
#include "tools/report/table/sections.h"

namespace likwid_auto::report {
namespace {

/// A row of a table of events and metrics.
struct CounterRow {
    std::string name;
    std::vector<Count> values;
    std::optional<double> share = std::nullopt;
};

void add_roll_ups(const Screen& screen, std::vector<CounterRow>& rows, const std::vector<const Node*>& nodes,
                  std::size_t group) {
    for (const Node* node : nodes) {
        const bool needs_place = node->parent && nodes.size() > 1;
        const std::string place = needs_place ? ", in " + screen.names[screen.report.tree[*node->parent].region] : "";
        for (const Measurement& measurement : node->all_threads) {
            if (measurement.group == group) rows.push_back({"  with all threads" + place, measurement.values});
        }
    }
}

bool hides_events(const Screen& screen, const LabelledGroup& labelled) {
    constexpr std::size_t few_columns = 8;
    return !screen.options.events && !screen.options.full && screen.options.metrics.empty() &&
           !labelled.group.metrics.empty() && labelled.labels.size() > few_columns;
}

bool hides_event(const Screen& screen, const LabelledGroup& labelled, const profile::Event& event) {
    const bool asked_for = screen.options.events || !screen.options.metrics.empty();
    return hides_events(screen, labelled) || (event.optional && !asked_for);
}

/// Returns the labels that have no value in any row, and so get no column.
std::string add_counter_columns(Screen& screen, Table& table, const LabelledGroup& labelled,
                                const std::vector<CounterRow>& rows) {
    std::string missing;
    std::vector<std::size_t> metrics_first = labelled.shown;
    std::ranges::stable_sort(metrics_first, {}, [&](std::size_t i) { return labelled.is_event(i); });
    for (const std::size_t i : metrics_first) {
        if (labelled.is_event(i) && hides_event(screen, labelled, labelled.group.events[i])) continue;
        if (std::ranges::none_of(rows, [&](const CounterRow& row) { return row.values[i].value.has_value(); })) {
            missing += (missing.empty() ? "" : ", ") + labelled.labels[i];
            continue;
        }
        screen.socket_wide = screen.socket_wide || labelled.socket_wide[i];
        add_column(table, label_text(labelled, i) + (labelled.socket_wide[i] ? "*" : ""), 0, rows,
                   [&](const CounterRow& row) {
                       screen.estimated = screen.estimated || (row.values[i].value && row.values[i].coverage < 1);
                       return count_text(row.values[i]);
                   });
    }
    return missing;
}

void print_call_times(Screen& screen, const Times& times) {
    if (!times.shortest_s) return;
    screen.terminal.paragraph(
        fmt::format("A call takes {} at least, {} on average and {} at most. Measuring added about {}.",
                    duration_text(times.shortest_s), duration_text(times.mean_s), duration_text(times.longest_s),
                    duration_text(times.overhead_s)));
}

void add_thread_columns(Table& table, const std::vector<const ThreadRow*>& threads, const profile::Site& site,
                        const Source& source) {
    add_column(table, "CPU", 0, threads, [](auto* row) { return row->cpu < 0 ? "" : std::to_string(row->cpu); });
    add_column(table, "Calls", 0, threads, [](auto* row) { return std::to_string(row->calls); });
    if (site.traits().is_whole_life() && source.usage) {
        add_column(table, "Blocked [s]", 0, threads, [](auto* row) { return seconds_text(blocked_s(*row)); });
        add_column(table, "Preempted [s]", 0, threads, [](auto* row) { return seconds_text(row->preempted_s); });
    }
    if (!knows_waits(site, source))
        return add_column(table, "Time [s]", 0, threads, [](auto* row) { return seconds_text(row->work_s()); });
    for (const auto& activity : core::activities) {
        const auto has_any = [&](const ThreadRow* row) { return row->seconds[activity.id] > 0; };
        const bool is_fixed =
            activity.id == Activity::work || (activity.shown == core::Shown::always && site.traits().is_team());
        if (!is_fixed && std::ranges::none_of(threads, has_any)) continue;
        add_column(table, fmt::format("{} [s]", activity.name), 0, threads,
                   [&](auto* row) { return seconds_text(row->seconds[activity.id]); });
    }
    if (std::ranges::none_of(threads, &ThreadRow::migrations)) return;
    add_column(table, "Moves", 0, threads,
               [](auto* row) { return (row->coverage < 1 ? ">" : "") + std::to_string(row->migrations); });
}

}  // namespace

void print_group(Screen& screen, std::size_t group) {
    std::map<const Region*, std::vector<const Node*>> roll_ups;
    for (const Node& node : screen.report.tree) {
        if (!node.all_threads.empty()) roll_ups[&screen.report.regions[node.region]].push_back(&node);
    }
    std::vector<CounterRow> rows;
    for (const Region* region : screen.regions) {
        for (const Measurement& measurement : region->measurements) {
            if (measurement.group != group || measurement.times.calls + measurement.times.threads == 0) continue;
            rows.push_back({screen.name_of(*region), measurement.values, measurement.share});
        }
        if (region->site.kind == RegionKind::marker) add_roll_ups(screen, rows, roll_ups[region], group);
    }
    const LabelledGroup& labelled = screen.report.groups[group];
    if (rows.empty() || labelled.shown.empty()) return;
    screen.terminal.heading("Group " + labelled.group.name);
    Table table{{"Region", {}}, {}, {}};
    for (const CounterRow& row : rows) table.names.cells.push_back(row.name);
    if (std::ranges::any_of(rows, [](const CounterRow& row) { return row.share.value_or(1) < 1; })) {
        add_column(table, "Share of calls [%]", 0, rows,
                   [](const CounterRow& row) { return row.share ? percent_text(*row.share, 1) : ""; });
    }
    const std::string missing = add_counter_columns(screen, table, labelled, rows);
    screen.terminal.table(std::move(table));
    if (!missing.empty()) screen.terminal.paragraph(missing, Tone::faint, "n/a: ");
    if (hides_events(screen, labelled)) screen.terminal.paragraph("--events adds the group's events.", Tone::faint);
}

void print_threads(Screen& screen, const Region& region) {
    for (const Measurement& measurement : region.measurements) {
        const LabelledGroup& labelled = screen.report.groups[measurement.group];
        std::vector<const ThreadRow*> threads;
        std::vector<CounterRow> rows;
        Table table{{region.site.traits().on_device() ? "GPU" : "Thread", {}}, {}, {}};
        for (const ProcessPart& part : measurement.parts) {
            const Source& source = screen.report.sources[part.process];
            const std::string process = screen.report.sources.size() > 1 ? process_name(source) + ": " : "";
            for (const ThreadRow& row : part.threads) {
                threads.push_back(&row);
                rows.push_back(
                    {"", with_metrics(labelled, row.events, row.counted_s(region.site.kind), source.machine)});
                table.names.cells.push_back(process + std::to_string(row.thread) +
                                            (row.name.empty() ? "" : " " + row.name));
            }
        }
        if (threads.empty()) continue;
        screen.terminal.heading(fmt::format("{}, group {}", screen.name_of(region), labelled.group.name));
        print_call_times(screen, measurement.times);
        add_thread_columns(table, threads, region.site, screen.report.sources[measurement.times.slowest]);
        add_counter_columns(screen, table, labelled, rows);
        screen.terminal.table(std::move(table));
    }
}

}  // namespace likwid_auto::report
