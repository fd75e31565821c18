#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "support/unicode.h"
#include "tools/report/analysis/accounting.h"
#include "tools/report/analysis/findings.h"
#include "tools/report/analysis/totals.h"
#include "tools/report/model/wording.h"
#include "tools/report/render/outputs.h"
#include "tools/report/render/terminal.h"

namespace likwid_auto::report {
namespace {

constexpr std::size_t screenful = 20;

/// Adds a column with one cell for each item, unless every cell is empty.
void add_column(Table& table, std::string header, int drop_order, const auto& items, auto cell) {
    Column column{std::move(header), {}, drop_order};
    for (const auto& item : items) column.cells.push_back(cell(item));
    if (std::ranges::all_of(column.cells, &std::string::empty)) return;
    table.columns.push_back(std::move(column));
}

/// A row of a table of events and metrics.
struct CounterRow {
    std::string name;
    std::vector<Count> values;
    std::optional<double> share = std::nullopt;
};

class TablePrinter {
public:
    TablePrinter(const Report& report, const Options& options, std::ostream& out)
        : report_(report), options_(options), terminal_(out, options), limit_(options.top ? SIZE_MAX : screenful) {
        for (const std::size_t index : report.shown) {
            const Region& region = report.regions[index];
            if (regions_.size() < limit_ || region.site.kind == RegionKind::program) regions_.push_back(&region);
        }
        for (const Node& node : report.tree) {
            if (!node.all_threads.empty()) roll_ups_.emplace(&report.regions[node.region], &node);
        }
    }

    void print() {
        terminal_.paragraph(fmt::format("{}: {}", run_name(report_), run_facts(report_)),
                            report_.complete ? Tone::bold : Tone::warning);
        print_regions();
        print_findings();
        if (report_.accounting && report_.accounting->team > 0) print_accounting(*report_.accounting);
        print_tree();
        for (std::size_t group = 0; group < report_.groups.size(); ++group) print_group(group);
        if (options_.threads) {
            for (const Region* region : regions_) print_threads(*region);
        }
        print_notes();
    }

private:
    void print_regions() {
        terminal_.blank_line();
        if (regions_.empty()) return terminal_.paragraph("No regions.");
        Table table{{"Region", {}}, {}, {}};
        for (const Region* region : regions_) {
            table.names.cells.push_back(region->site.name + (region->times.open ? " (open)" : ""));
            table.tones.push_back(region->site.kind == RegionKind::program ? Tone::faint : Tone::plain);
        }
        const auto add = [&](const char* header, int drop_order, auto cell) {
            add_column(table, header, drop_order, regions_, [&](const Region* region) { return cell(region->times); });
        };
        add_column(table, "Kind", 4, regions_, [](auto* region) { return std::string(region->site.traits().name); });
        table.columns.back().left_aligned = true;
        add("Time [s]", 0, [](const auto& times) { return seconds_text(times.wall_s); });
        if (report_.wall_s)
            add("Run [%]", 1, [&](const auto& times) { return percent_text(times.wall_s, report_.wall_s); });
        add("Calls", 0, [](const auto& times) { return std::to_string(times.calls); });
        add("Threads", 5, [](const auto& times) { return times.threads > 0 ? std::to_string(times.threads) : "n/a"; });
        add("Per call", 6, [](const auto& times) { return times.mean_s ? duration_text(times.mean_s) : ""; });
        for (const auto& wait : core::wait_categories) {
            const auto has_any = [&](const Region* region) { return region->times.team_s[wait.id] > 0; };
            if (wait.shown == core::Shown::unless_zero && std::ranges::none_of(regions_, has_any)) continue;
            add_column(table, fmt::format("{} [s]", wait.name), 1 + static_cast<int>(wait.id), regions_,
                       [&](auto* region) {
                           return region->site.traits().is_team() ? seconds_text(region->times.team_s[wait.id]) : "";
                       });
        }
        terminal_.table(std::move(table));
        print_left_off(report_.shown.size() - regions_.size());
        print_spread();
    }

    void print_spread() {
        std::vector<const Region*> shared = regions_;
        std::erase_if(shared, [](const Region* region) { return region->times.processes < 2; });
        if (shared.empty()) return;
        terminal_.heading("Spread between processes");
        Table table{{"Region", {}}, {}, {}};
        for (const Region* region : shared) table.names.cells.push_back(region->site.name);
        const auto add = [&](const char* header, int drop_order, auto cell) {
            add_column(table, header, drop_order, shared, [&](const Region* region) { return cell(region->times); });
        };
        add("Processes", 3, [](const auto& times) { return std::to_string(times.processes); });
        add("Min [s]", 0, [](const auto& times) { return seconds_text(times.least_wall_s); });
        add("Mean [s]", 2, [](const auto& times) { return seconds_text(times.mean_wall_s); });
        add("Max [s]", 0, [](const auto& times) { return seconds_text(times.wall_s); });
        add("Slowest", 1, [&](const auto& times) { return printable(process_name(report_.sources[times.slowest])); });
        terminal_.table(std::move(table));
    }

    void print_left_off(std::size_t count) {
        if (count > 0) terminal_.paragraph(fmt::format("... and {} more; --top 0 shows all.", count), Tone::faint);
    }

    void print_findings() {
        const auto is_program = [](const Region& region) { return region.site.kind == RegionKind::program; };
        if (!report_.accounting || std::ranges::all_of(report_.regions, is_program)) return;
        terminal_.heading(report_.findings.empty() ? "No findings" : "Findings, with estimated savings");
        std::size_t number = 0;
        for (const Finding& finding : report_.findings) {
            const std::string lead = fmt::format("{}. ", ++number);
            const std::string indent(lead.size(), ' ');
            terminal_.paragraph(finding_text(report_, finding), Tone::warning, lead);
            terminal_.paragraph(finding.evidence, Tone::plain, indent);
            if (finding.region)
                terminal_.paragraph(place_of(report_.regions[*finding.region].site), Tone::plain, indent + "At: ");
            terminal_.paragraph(finding.next_step, Tone::plain, indent + "Next: ");
        }
    }

    void print_accounting(const Accounting& run) {
        constexpr double bar_cells = 30;
        const bool one_of_many = report_.sources.size() > 1;
        terminal_.heading("Where the time went" +
                          (one_of_many ? " in " + process_name(report_.sources[run.process]) : ""));
        const auto slices = slices_of(run);
        Table table;
        for (const Slice& slice : slices) table.names.cells.emplace_back(slice.label);
        add_column(table, "Time [s]", 0, slices, [](const Slice& slice) { return seconds_text(slice.seconds); });
        add_column(table, "Run [%]", 0, slices,
                   [&](const Slice& slice) { return percent_text(slice.seconds, run.wall_s); });
        add_column(table, "", 1, slices, [&](const Slice& slice) {
            const double share = std::fmin(std::fmax(slice.seconds / run.wall_s, 0), 1);
            return std::string(static_cast<std::size_t>(std::lround(bar_cells * share)), '#');
        });
        table.columns.back().left_aligned = table.columns.back().header.empty();
        terminal_.table(std::move(table));
        const auto percent = [](std::optional<double> ratio) { return ratio ? percent_text(*ratio, 1) + '%' : "n/a"; };
        terminal_.paragraph(fmt::format("Parallel efficiency {}, load balance {}, speed-up limit {}",
                                        percent(run.parallel_efficiency), percent(run.load_balance),
                                        run.speedup_limit ? fmt::format("{:.1f}x", *run.speedup_limit) : "n/a"));
    }

    void print_tree() {
        constexpr std::size_t deepest_indent = 32;
        if (std::ranges::none_of(report_.tree, [](const Node& node) { return node.parent.has_value(); })) return;
        // The costliest nodes, with all that enclose them.
        std::vector<double> costs;
        for (const Node& node : report_.tree) costs.push_back(node.wall_s);
        for (std::size_t i = costs.size(); i-- > 0;) {
            if (const auto parent = report_.tree[i].parent) costs[*parent] = std::max(costs[*parent], costs[i]);
        }
        std::vector<double> ranked = costs;
        std::ranges::sort(ranked, std::greater{});
        const double least_s = ranked[std::min(ranked.size(), limit_) - 1];
        std::vector<const Node*> nodes;
        Table table{{"Region", {}}, {}, {}};
        for (std::size_t i = 0; i < costs.size() && nodes.size() / 2 < limit_; ++i) {
            if (costs[i] < least_s) continue;
            const Node& node = *nodes.emplace_back(&report_.tree[i]);
            table.names.cells.push_back(std::string(2 * std::min(node.depth, deepest_indent), ' ') +
                                        report_.regions[node.region].site.name);
        }
        add_column(table, "Time [s]", 0, nodes, [](const Node* node) { return seconds_text(node->wall_s); });
        add_column(table, "Self [s]", 2, nodes, [](const Node* node) { return seconds_text(node->self_s); });
        add_column(table, "Calls", 1, nodes, [](const Node* node) { return std::to_string(node->calls); });
        terminal_.heading("Nesting");
        terminal_.table(std::move(table));
        print_left_off(report_.tree.size() - nodes.size());
    }

    void print_group(std::size_t group) {
        std::vector<CounterRow> rows;
        for (const Region* region : regions_) {
            for (const Measurement& measurement : region->measurements) {
                if (measurement.group != group || measurement.times.calls + measurement.times.threads == 0) continue;
                rows.push_back({region->site.name, measurement.values, measurement.share});
            }
            if (region->site.kind == RegionKind::marker) add_roll_ups(rows, *region, group);
        }
        const LabelledGroup& labelled = report_.groups[group];
        if (rows.empty() || labelled.shown.empty()) return;
        terminal_.heading("Group " + labelled.group.name);
        Table table{{"Region", {}}, {}, {}};
        for (const CounterRow& row : rows) table.names.cells.push_back(row.name);
        if (std::ranges::any_of(rows, [](const CounterRow& row) { return row.share.value_or(1) < 1; })) {
            add_column(table, "Share of calls [%]", 0, rows,
                       [](const CounterRow& row) { return row.share ? percent_text(*row.share, 1) : ""; });
        }
        const std::string missing = add_counter_columns(table, labelled, rows);
        terminal_.table(std::move(table));
        if (!missing.empty()) terminal_.paragraph(missing, Tone::faint, "n/a: ");
        if (hides_events(labelled)) terminal_.paragraph("--events adds the group's events.", Tone::faint);
    }

    void add_roll_ups(std::vector<CounterRow>& rows, const Region& region, std::size_t group) {
        const auto [first, last] = roll_ups_.equal_range(&region);
        for (auto entry = first; entry != last; ++entry) {
            const Node& node = *entry->second;
            const bool needs_place = node.parent && std::next(first) != last;
            const std::string place =
                needs_place ? ", in " + report_.regions[report_.tree[*node.parent].region].site.name : "";
            for (const Measurement& measurement : node.all_threads) {
                if (measurement.group == group) rows.push_back({"  with all threads" + place, measurement.values});
            }
        }
    }

    [[nodiscard]] bool hides_events(const LabelledGroup& labelled) const {
        constexpr std::size_t few_columns = 8;
        return !options_.events && options_.metrics.empty() && !labelled.group.metrics.empty() &&
               labelled.labels.size() > few_columns;
    }

    /// Returns the labels that have no value in any row, and so get no column.
    std::string add_counter_columns(Table& table, const LabelledGroup& labelled, const std::vector<CounterRow>& rows) {
        std::string missing;
        std::vector<std::size_t> metrics_first = labelled.shown;
        std::ranges::stable_sort(metrics_first, {}, [&](std::size_t i) { return labelled.is_event(i); });
        for (const std::size_t i : metrics_first) {
            if (labelled.is_event(i) && hides_events(labelled)) continue;
            if (std::ranges::none_of(rows, [&](const CounterRow& row) { return row.values[i].value.has_value(); })) {
                missing += (missing.empty() ? "" : ", ") + labelled.labels[i];
                continue;
            }
            socket_wide_ = socket_wide_ || labelled.socket_wide[i];
            add_column(table, label_text(labelled, i) + (labelled.socket_wide[i] ? "*" : ""), 0, rows,
                       [&](const CounterRow& row) {
                           estimated_ = estimated_ || (row.values[i].value && row.values[i].coverage < 1);
                           return count_text(row.values[i]);
                       });
        }
        return missing;
    }

    void print_threads(const Region& region) {
        for (const Measurement& measurement : region.measurements) {
            const LabelledGroup& labelled = report_.groups[measurement.group];
            std::vector<const ThreadRow*> threads;
            std::vector<CounterRow> rows;
            Table table{{region.site.traits().on_device() ? "GPU" : "Thread", {}}, {}, {}};
            for (const ProcessPart& part : measurement.parts) {
                const Source& source = report_.sources[part.process];
                const std::string process = report_.sources.size() > 1 ? process_name(source) + ": " : "";
                for (const ThreadRow& row : part.threads) {
                    threads.push_back(&row);
                    rows.push_back({"", with_metrics(labelled, row.events, row.work_s(), source.machine)});
                    table.names.cells.push_back(process + std::to_string(row.thread));
                }
            }
            if (threads.empty()) continue;
            terminal_.heading(fmt::format("{}, group {}", region.site.name, labelled.group.name));
            print_call_times(measurement.times);
            add_thread_columns(table, threads, region.site.traits().splits_waits);
            add_counter_columns(table, labelled, rows);
            terminal_.table(std::move(table));
        }
    }

    void print_call_times(const Times& times) {
        if (!times.shortest_s) return;
        terminal_.paragraph(
            fmt::format("A call takes {} at least, {} on average and {} at most. Measuring added about {}.",
                        duration_text(times.shortest_s), duration_text(times.mean_s), duration_text(times.longest_s),
                        duration_text(times.overhead_s)));
    }

    static void add_thread_columns(Table& table, const std::vector<const ThreadRow*>& threads, bool splits_waits) {
        add_column(table, "CPU", 0, threads, [](auto* row) { return row->cpu < 0 ? "" : std::to_string(row->cpu); });
        add_column(table, "Calls", 0, threads, [](auto* row) { return std::to_string(row->calls); });
        if (!splits_waits)
            return add_column(table, "Time [s]", 0, threads, [](auto* row) { return seconds_text(row->work_s()); });
        for (const auto& activity : core::activities) {
            const auto has_any = [&](const ThreadRow* row) { return row->seconds[activity.id] > 0; };
            if (activity.shown == core::Shown::unless_zero && std::ranges::none_of(threads, has_any)) continue;
            add_column(table, fmt::format("{} [s]", activity.name), 0, threads,
                       [&](auto* row) { return seconds_text(row->seconds[activity.id]); });
        }
        if (std::ranges::none_of(threads, &ThreadRow::migrations)) return;
        add_column(table, "Moves", 0, threads, [](auto* row) { return std::to_string(row->migrations); });
    }

    void print_notes() {
        std::vector<std::string> notes;
        if (estimated_)
            notes.emplace_back(
                "~ marks an estimate, scaled up from the part of the time or the calls that was counted.");
        if (socket_wide_)
            notes.emplace_back(
                "* is socket-wide: it counts all that ran on the socket during the region, other programs too.");
        const std::size_t shown = std::min(report_.notes.size(), limit_);
        notes.insert(notes.end(), report_.notes.data(), report_.notes.data() + shown);
        if (notes.empty()) return;
        terminal_.heading("Notes");
        for (const std::string& note : notes) terminal_.paragraph(note, Tone::plain, "- ");
        print_left_off(report_.notes.size() - shown);
    }

    const Report& report_;
    const Options& options_;
    Terminal terminal_;
    std::size_t limit_;
    std::vector<const Region*> regions_;
    std::multimap<const Region*, const Node*> roll_ups_;
    bool estimated_ = false;
    bool socket_wide_ = false;
};

}  // namespace

void write_table(const Report& report, const Options& options, std::ostream& out) {
    TablePrinter(report, options, out).print();
}

}  // namespace likwid_auto::report
