// The tables and the CSV of likwid-perfctr -m, for scripts that parse them.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <ostream>

#include "support/unicode.h"
#include "tools/report/analysis/totals.h"
#include "tools/report/render/outputs.h"

namespace likwid_auto::report {
namespace {

using Cells = std::vector<std::string>;

struct Box {
    std::string title;  // Empty for the Info table, which the CSV puts under the title of Raw.
    std::size_t label_columns = 1;
    std::vector<Cells> lines;  // The header first.
};

/// An event or metric, with a value for each thread.
struct Series {
    Cells labels;
    std::vector<std::optional<double>> values;
    bool with_exponent = false;
};

struct ThreadColumn {
    std::string header;
    const ThreadRow* row;
    std::vector<Count> values;
    double seconds;
};

std::string likwid_number(std::optional<double> value) {
    constexpr std::size_t too_long = 12;
    if (!value || !std::isfinite(*value)) return "-";
    if (*value == std::trunc(*value) && std::abs(*value) < 0x1p63)
        return std::to_string(static_cast<std::int64_t>(*value));
    const std::string text = fmt::format("{:.4f}", *value);
    return text.size() >= too_long || std::abs(*value) < 0.00005 ? fmt::format("{:e}", *value) : text;
}

/// As in LIKWID, a socket's counts go to the first thread that ran on it.
const ThreadRow* first_on_socket(const SocketCounts& socket, const profile::Machine& machine) {
    for (const ThreadRow& row : socket.part->threads) {
        const auto cpu = std::ranges::find(machine.cpus, row.cpu, &profile::Cpu::id);
        if (cpu != machine.cpus.end() && cpu->socket == socket.row->socket) return &row;
    }
    return socket.part->threads.empty() ? nullptr : &socket.part->threads.front();
}

std::map<const ThreadRow*, std::vector<Count>> socket_counts_by_thread(const Report& report,
                                                                       const Measurement& measurement) {
    std::map<const ThreadRow*, std::vector<Count>> counts;
    for (const SocketCounts& socket : distinct_sockets(measurement, report)) {
        const ThreadRow* row = first_on_socket(socket, report.sources[socket.part->process].machine);
        const auto [place, is_new] = counts.try_emplace(row, socket.row->events);
        if (!is_new) add_counts(place->second, socket.row->events);
    }
    return counts;
}

std::string column_header(const Report& report, const ProcessPart& part, const ThreadRow& row, RegionKind kind) {
    const Source& source = report.sources[part.process];
    const bool on_device = core::region_kinds[kind].on_device();
    const std::string unit = on_device ? fmt::format("GPU {}", row.thread) : std::to_string(row.cpu);
    if (report.sources.size() == 1) return on_device ? unit : "HWThread " + unit;
    return fmt::format("{}:{}:{}", source.machine.host, source.process.rank.value_or(static_cast<int>(part.process)),
                       unit);
}

std::vector<ThreadColumn> thread_columns(const Report& report, const Measurement& measurement, RegionKind kind) {
    const LabelledGroup& labelled = report.groups[measurement.group];
    const auto socket_counts = socket_counts_by_thread(report, measurement);
    std::vector<ThreadColumn> columns;
    for (const ProcessPart& part : measurement.parts) {
        const profile::Machine& machine = report.sources[part.process].machine;
        for (const ThreadRow& row : part.threads) {
            if (row.calls == 0) continue;
            std::vector<Count> values = with_metrics(labelled, row.events, row.counted_s(kind), machine);
            if (const auto socket = socket_counts.find(&row); socket != socket_counts.end()) {
                // Socket-wide events cover the region's wall time, and not this thread's work.
                std::vector<Count> events = row.events;
                for (std::size_t i = 0; i < events.size(); ++i)
                    events[i] = labelled.socket_wide[i] ? socket->second[i] : events[i];
                const auto over_wall = with_metrics(labelled, events, part.times.wall_s, machine);
                for (std::size_t i = 0; i < values.size(); ++i)
                    values[i] = labelled.socket_wide[i] ? over_wall[i] : values[i];
            }
            columns.push_back({column_header(report, part, row, kind), &row, std::move(values), row.counted_s(kind)});
        }
    }
    return columns;
}

Cells header_line(Cells labels, const std::vector<ThreadColumn>& columns) {
    for (const ThreadColumn& column : columns) labels.push_back(column.header);
    return labels;
}

Box info_box(const std::vector<ThreadColumn>& columns) {
    Box box{"", 1, {header_line({"Region Info"}, columns), {"RDTSC Runtime [s]"}, {"call count"}}};
    for (const ThreadColumn& column : columns) {
        const double seconds = column.seconds;
        box.lines[1].push_back(std::isfinite(seconds) ? fmt::format("{:.6f}", seconds) : "-");
        box.lines[2].push_back(std::to_string(column.row->calls));
    }
    return box;
}

Cells stat_line(const Series& series) {
    Cells line = series.labels;
    line.front() += " STAT";
    std::vector<double> known;
    for (const auto& value : series.values) {
        if (value) known.push_back(*value);
    }
    if (known.empty()) known.push_back(NAN);
    const double sum = std::accumulate(known.begin(), known.end(), 0.0);
    const auto [least, most] = std::ranges::minmax(known);
    for (const double value : {sum, least, most, sum / static_cast<double>(known.size())})
        line.push_back(likwid_number(value));
    return line;
}

void add_boxes(std::vector<Box>& boxes, const std::string& title, const Cells& labels, const std::vector<Series>& rows,
               const std::vector<ThreadColumn>& columns, bool stats) {
    if (rows.empty()) return;
    Box values{title, labels.size(), {header_line(labels, columns)}};
    Box summary{title + " STAT", labels.size(), {labels}};
    summary.lines.front().insert(summary.lines.front().end(), {"Sum", "Min", "Max", "Avg"});
    for (const Series& series : rows) {
        Cells& line = values.lines.emplace_back(series.labels);
        for (const auto& value : series.values)
            line.push_back(series.with_exponent && value ? fmt::format("{:e}", *value) : likwid_number(value));
        summary.lines.push_back(stat_line(series));
    }
    boxes.push_back(std::move(values));
    if (stats || columns.size() > 1) boxes.push_back(std::move(summary));
}

std::vector<Box> boxes_of(const LabelledGroup& labelled, const std::vector<ThreadColumn>& columns,
                          const Options& options) {
    std::vector<Series> events;
    std::vector<Series> metrics;
    if (labelled.group.metrics.empty()) {
        Series& runtime =
            events.emplace_back(Series{{"Runtime (RDTSC) [s]", "TSC"}, {}, options.perfctr_cpu_type.has_value()});
        for (const ThreadColumn& column : columns) runtime.values.emplace_back(column.seconds);
    }
    for (const std::size_t i : labelled.shown) {
        Series& series = (labelled.is_event(i) ? events : metrics).emplace_back();
        series.labels = labelled.is_event(i) ? Cells{labelled.group.events[i].name, labelled.group.events[i].counter}
                                             : Cells{labelled.labels[i]};
        for (const ThreadColumn& column : columns) series.values.push_back(column.values[i].value);
    }
    std::vector<Box> boxes{info_box(columns)};
    add_boxes(boxes, "Raw", {"Event", "Counter"}, events, columns, options.stats);
    add_boxes(boxes, "Metric", {"Metric"}, metrics, columns, options.stats);
    return boxes;
}

void draw_box(Box box, std::ostream& out) {
    std::vector<std::size_t> widths(box.lines.front().size());
    for (Cells& line : box.lines) {
        for (std::size_t i = 0; i < line.size(); ++i) {
            line[i] = printable(line[i]);
            widths[i] = std::max(widths[i], display_width(line[i]));
        }
    }
    std::string rule = "+";
    for (const std::size_t width : widths) rule.append(width + 2, '-').push_back('+');
    std::string text = rule + '\n';
    for (const Cells& line : box.lines) {
        const bool is_header = &line == &box.lines.front();
        for (std::size_t i = 0; i < line.size(); ++i) {
            const std::size_t spare = widths[i] - display_width(line[i]);
            const std::size_t after = is_header || i < box.label_columns ? spare / 2 : 0;
            text.append("| ").append(spare - after, ' ').append(line[i]).append(after + 1, ' ');
        }
        text += is_header ? "|\n" + rule + '\n' : "|\n";
    }
    out << text << rule << "\n\n";
}

std::vector<Cells> banner_of(const profile::Machine& machine, const Options& options, bool as_csv) {
    const auto known = [](const std::string& text) { return text.empty() ? "n/a" : text; };
    const std::string ghz = as_csv && options.perfctr_cpu_type ? fmt::format("{}", std::round(machine.clock_hz) / 1e9)
                                                               : fmt::format("{:.2f}", machine.clock_hz / 1e9);
    return {{"CPU name:", known(machine.cpu_name)},
            {"CPU type:", known(options.perfctr_cpu_type.value_or(machine.architecture))},
            {"CPU clock:", machine.clock_hz > 0 ? ghz + " GHz" : "n/a"}};
}

/// `title` has the region, if any, and then the group's number and name.
void write_csv_boxes(const std::vector<Box>& boxes, const Cells& title, const profile::Machine& machine,
                     const Options& options, std::ostream& out) {
    // LIKWID pads to its widest table, which can be narrower than the lines that begin with TABLE.
    std::size_t width = options.perfctr_cpu_type ? 0 : title.size() + 2;
    for (const Box& box : boxes) width = std::max(width, box.lines.front().size());
    const auto write_line = [&](const Cells& line, std::size_t names) {
        std::string text;
        for (std::size_t i = 0; i < line.size(); ++i)
            text.append(i < names ? likwid_csv_cell(line[i]) : line[i]).push_back(',');
        text.append(width - std::min(width, line.size()), ',').back() = '\n';
        out << text;
    };
    const auto write_lines = [&](const Box& box) {
        for (const Cells& line : box.lines) write_line(line, &line == &box.lines.front() ? width : box.label_columns);
    };
    write_line({"STRUCT", "Info", "3"}, 0);
    for (const Cells& line : banner_of(machine, options, true)) write_line(line, width);
    for (const Box& box : boxes) {
        if (box.title.empty()) continue;
        Cells line{"TABLE"};
        line.insert(line.end(), title.begin(), title.end());
        line[line.size() - 2] += ' ' + box.title;
        line.push_back(std::to_string(box.lines.size() - 1));
        write_line(line, line.size());
        if (box.title == "Raw" && boxes.front().title.empty()) write_lines(boxes.front());
        write_lines(box);
    }
}

/// LIKWID's layout cannot mark a value as an estimate, so the estimates are listed after the tables.
void write_remarks(const LabelledGroup& labelled, const Measurement& measurement, std::ostream& out) {
    for (const std::size_t i : labelled.shown) {
        const Count& count = measurement.values[i];
        if (!labelled.is_event(i) || !count.value || count.coverage >= 1) continue;
        out << fmt::format("Estimated from {:.1f}% of the region: {}\n", 100 * count.coverage,
                           printable(labelled.labels[i]));
    }
}

}  // namespace

std::string likwid_csv_cell(const std::string& name) {
    std::string cell = defuse_formula(printable(name));
    std::ranges::replace_if(
        cell, [](char letter) { return letter == ',' || letter == '"'; }, '_');
    return cell;
}

std::string likwid_banner(const profile::Machine& machine, const Options& options) {
    std::string text = likwid_rule() + '\n';
    for (const Cells& line : banner_of(machine, options, false)) text += line[0] + '\t' + printable(line[1]) + '\n';
    return text + likwid_rule() + '\n';
}

void write_likwid(const Report& report, const Options& options, std::ostream& out) {
    const profile::Machine& machine = report.sources.front().machine;
    const bool as_csv = options.format == Format::likwid_csv;
    if (!as_csv && !options.perfctr_cpu_type) out << likwid_banner(machine, options);
    for (const std::size_t index : report.shown) {
        const Region& region = report.regions[index];
        for (const Measurement& measurement : region.measurements) {
            const LabelledGroup& labelled = report.groups[measurement.group];
            const auto columns = thread_columns(report, measurement, region.site.kind);
            if (columns.empty()) continue;
            std::vector<Box> boxes = boxes_of(labelled, columns, options);
            Cells title{"Region " + region.site.name, fmt::format("Group {}", measurement.group + 1),
                        labelled.group.name};
            if (options.perfctr_cpu_type &&
                region.site.kind == RegionKind::program) {  // LIKWID's whole run is no region.
                title.erase(title.begin());
                boxes.erase(boxes.begin());
            }
            if (as_csv) {
                write_csv_boxes(boxes, title, machine, options, out);
                continue;
            }
            out << printable(fmt::format("{}: {}", fmt::join(title.begin(), title.end() - 1, ", "), title.back()))
                << '\n';
            for (Box& box : boxes) draw_box(std::move(box), out);
            write_remarks(labelled, measurement, out);
        }
    }
}

}  // namespace likwid_auto::report
