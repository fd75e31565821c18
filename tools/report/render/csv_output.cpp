#include <fmt/format.h>

#include <cmath>
#include <map>
#include <ostream>

#include "support/unicode.h"
#include "tools/report/analysis/totals.h"
#include "tools/report/render/outputs.h"

namespace likwid_auto::report {
namespace {

/// One line of RFC 4180. What is unknown is an empty cell.
class CsvLine {
public:
    CsvLine& text(std::string_view bytes) {
        std::string cell;
        for (auto end = bytes.find('\n'); end != std::string_view::npos; end = bytes.find('\n')) {
            cell += printable(bytes.substr(0, end)) + '\n';
            bytes.remove_prefix(end + 1);
        }
        cell = defuse_formula(cell + printable(bytes));
        if (cell.find_first_of("\",;\n") == std::string::npos) return add(cell);
        std::string quoted = "\"";
        for (const char letter : cell) quoted.append(letter == '"' ? 2 : 1, letter);
        return add(quoted + '"');
    }

    CsvLine& number(std::optional<double> value) {
        return add(value && std::isfinite(*value) ? fmt::format("{}", *value) : "");
    }
    CsvLine& count(std::uint64_t value) { return add(std::to_string(value)); }
    /// For ids, where a negative one is unknown.
    CsvLine& id(int value) { return add(value < 0 ? "" : std::to_string(value)); }

    void write(std::ostream& out) {
        line_.back() = '\n';
        out << line_;
    }

private:
    CsvLine& add(const std::string& cell) {
        line_.append(cell).push_back(',');
        return *this;
    }

    std::string line_;
};

class CsvWriter {
public:
    CsvWriter(const Report& report, std::ostream& out) : report_(report), out_(out) {
        for (const LabelledGroup& labelled : report.groups) {
            auto& columns = columns_of_.emplace_back();
            for (const std::size_t i : labelled.shown) {
                const auto [column, is_new] = columns_.try_emplace(labelled.labels[i], labels_.size());
                if (is_new) labels_.push_back(labelled.labels[i]);
                columns.push_back(column->second);
            }
        }
    }

    void write(bool by_thread) {
        out_ << "region,kind,function,file,line,module,group,"
             << (by_thread
                     ? "process,rank,host,thread,cpu,calls,work_s,wait_s,"
                     : "processes,threads,calls,share,wall_s,wall_min_s,wall_mean_s,shortest_s,mean_s,longest_s,");
        CsvLine header;
        if (by_thread) {
            for (const auto& wait : activities_) header.text(wait.key);
        } else {
            for (const auto& wait : categories_) header.text(wait.team_key);
        }
        for (const std::string& label : labels_) header.text(label);
        header.text("estimated").text("socket_wide").write(out_);
        for (const std::size_t index : report_.shown) {
            const Region& region = report_.regions[index];
            for (const Measurement& measurement : region.measurements) {
                const profile::Site& site = region.site;
                CsvLine line;
                line.text(site.name).text(site.traits().name).text(site.function).text(site.file);
                line.id(site.line > 0 ? site.line : -1)
                    .text(site.module)
                    .text(report_.groups[measurement.group].group.name);
                by_thread ? write_threads(line, measurement, site)
                          : write_region(line, measurement, site.traits().is_team());
            }
        }
    }

private:
    void write_region(CsvLine& line, const Measurement& measurement, bool is_team) {
        const MergedTimes& times = measurement.times;
        line.count(times.processes).id(times.threads > 0 ? static_cast<int>(times.threads) : -1);
        line.count(times.calls).number(measurement.share);
        line.number(times.wall_so_far_s()).number(times.least_wall_s).number(times.mean_wall_s);
        line.number(times.shortest_s).number(times.mean_s).number(times.longest_s);
        for (const auto& wait : categories_) line.number(is_team ? times.team_s[wait.id] : NAN);
        finish_line(line, measurement.group, measurement.values,
                    times.untimed != 0 ? keys_of(categories_, &core::CategoryInfo::team_key) : "");
    }

    void write_threads(const CsvLine& start, const Measurement& measurement, const profile::Site& site) {
        const LabelledGroup& labelled = report_.groups[measurement.group];
        for (const ProcessPart& part : measurement.parts) {
            const Source& source = report_.sources[part.process];
            for (const ThreadRow& row : part.threads) {
                CsvLine line = start;
                const auto times = known_times(row, site, source);
                line.count(part.process).id(source.process.rank.value_or(-1)).text(source.machine.host);
                line.id(row.thread).id(row.cpu).count(row.calls).number(row.work_s()).number(known_wait_s(times));
                for (const auto& wait : activities_) line.number(times[wait.id]);
                finish_line(
                    line, measurement.group,
                    with_metrics(labelled, row.events, row.counted_s(site.kind), source.machine),
                    part.times.untimed != 0 ? "work_s|wait_s|" + keys_of(activities_, &core::ActivityInfo::key) : "");
            }
        }
    }

    static std::string keys_of(const auto& rows, auto key) {
        std::string keys;
        for (const auto& row : rows) keys.append(keys.empty() ? "" : "|").append(row.*key);
        return keys;
    }

    /// `estimated` has the columns of times that are estimates.
    void finish_line(CsvLine& line, std::size_t group, const std::vector<Count>& values, std::string estimated) {
        const LabelledGroup& labelled = report_.groups[group];
        std::vector<std::optional<double>> cells(labels_.size());
        std::string socket_wide;
        for (std::size_t n = 0; n < labelled.shown.size(); ++n) {
            const std::size_t i = labelled.shown[n];
            if (!values[i].value) continue;
            cells[columns_of_[group][n]] = values[i].value;
            if (values[i].coverage < 1) estimated += (estimated.empty() ? "" : "|") + labelled.labels[i];
            if (labelled.socket_wide[i]) socket_wide += (socket_wide.empty() ? "" : "|") + labelled.labels[i];
        }
        for (const auto& cell : cells) line.number(cell);
        line.text(estimated).text(socket_wide).write(out_);
    }

    const Report& report_;
    // Scripts may count the columns, so those for MPI come only with a run that has timed it.
    std::vector<core::ActivityInfo> activities_ = measured(report_, core::wait_activities);
    std::vector<core::CategoryInfo> categories_ = measured(report_, core::wait_categories);
    std::ostream& out_;
    std::vector<std::string> labels_;
    std::map<std::string, std::size_t> columns_;
    std::vector<std::vector<std::size_t>> columns_of_;  // For each group, the column of each shown label.
};

}  // namespace

std::string defuse_formula(std::string text) {
    const auto first = text.find_first_not_of(" \n");
    // Text that begins with an apostrophe gets one too, so that taking one off always gives the original.
    if (first != std::string::npos && std::string_view("=+-@'").find(text[first]) != std::string_view::npos) {
        text.insert(0, 1, '\'');
    }
    return text;
}

void write_csv(const Report& report, const Options& options, std::ostream& out) {
    CsvWriter(report, out).write(options.threads);
}

}  // namespace likwid_auto::report
