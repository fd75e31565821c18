
#include <algorithm>
#include <cmath>
#include <ostream>
#include <utility>

#include "support/text.h"
#include "tools/report/analysis/diff_match.h"
#include "tools/report/analysis/hot_changes.h"
#include "tools/report/analysis/hot_spots.h"
#include "tools/report/model/hot_wording.h"
#include "tools/report/model/short_names.h"
#include "tools/report/model/wording.h"
#include "tools/report/render/outputs.h"
#include "tools/report/render/terminal.h"

namespace likwid_auto::report {
namespace {

/// Two runs of one program can differ by this share of their wall time, so a smaller change never fails --fail-above.
constexpr double noise_share = 0.05;

struct ValueChange {
    std::string group;
    std::string label;
    std::string label_with_unit;
    Count before;
    Count after;
};

struct Change : Match {
    bool regression = false;

    [[nodiscard]] const profile::Site& site() const { return (after != nullptr ? after : before)->site; }
    [[nodiscard]] bool in_both() const { return before != nullptr && after != nullptr; }
    [[nodiscard]] const char* status() const { return in_both() ? "matched" : after != nullptr ? "new" : "vanished"; }
    [[nodiscard]] double added_s() const { return seconds_of(after).value_or(0) - seconds_of(before).value_or(0); }

    static std::optional<double> seconds_of(const Region* region) {
        if (region == nullptr || !std::isfinite(region->times.wall_s)) return std::nullopt;
        return region->times.wall_so_far_s();
    }
};

std::optional<double> percent_change(std::optional<double> before, std::optional<double> after) {
    if (!before || !after) return std::nullopt;
    if (*before == *after) return 0;
    return *before == 0 ? std::nullopt : std::optional(100 * (*after - *before) / std::abs(*before));
}

std::optional<double> percent_change(const Change& change) {
    return percent_change(Change::seconds_of(change.before), Change::seconds_of(change.after));
}

std::string change_text(std::optional<double> percent) { return percent ? fmt::format("{:+.1f}", *percent) : "n/a"; }

/// Plain marker files have no wall time, so the regions' times stand in.
double run_time_s(const Report& report) {
    double sum_s = 0;
    for (const Region& region : report.regions) sum_s += Change::seconds_of(&region).value_or(0);
    return report.wall_s.value_or(sum_s);
}

void write_hot_changes(JsonWriter& json, std::span<const HotChange> changes) {
    constexpr std::size_t most = 100;
    json.key("hot").begin_array();
    for (const HotChange& change : changes.first(std::min(most, changes.size()))) {
        const std::string& module = change.function->module;
        json.line().begin_object().field("function", change.function->function);
        json.field("module", module.empty() ? std::nullopt : std::optional(module));
        json.field("old_cpu_s", change.before.seconds).field("new_cpu_s", change.after.seconds);
        json.field("old_samples", change.before.samples).field("new_samples", change.after.samples);
        json.field("significant", change.is_significant()).end_object();
    }
    json.end_array();
}

Table hot_change_table(std::span<const HotChange> changes) {
    Table table{{"Function", {}}, {}, {}};
    for (const HotChange& change : changes) {
        table.names.cells.push_back(function_text(*change.function));
        table.tones.push_back(!change.is_significant() ? Tone::plain : change.added_s() > 0 ? Tone::bad : Tone::good);
    }
    add_column(table, "Old [s]", 0, changes, [](auto& one) { return fmt::format("~{:.2f}", one.before.seconds); });
    add_column(table, "New [s]", 0, changes, [](auto& one) { return fmt::format("~{:.2f}", one.after.seconds); });
    add_column(table, "Change [s]", 0, changes, [](const HotChange& one) {
        return one.is_significant() ? fmt::format("{:+.2f}", one.added_s()) : "unclear";
    });
    add_column(table, "Old samples", 1, changes, [](auto& one) { return std::to_string(one.before.samples); });
    add_column(table, "New samples", 1, changes, [](auto& one) { return std::to_string(one.after.samples); });
    return table;
}

class Diff {
public:
    Diff(const Report& before, const Report& after, std::optional<double> limit_percent)
        : before_(before),
          after_(after),
          limit_percent_(limit_percent),
          noise_s_(noise_share * std::max(run_time_s(before), run_time_s(after))) {
        for (const Match& match : match_regions(before, after)) {
            Change& change = changes_.emplace_back(Change{match});
            // A new region is never a regression by itself, since it may replace serial code. It counts only through
            // the whole run's time.
            change.regression = limit_percent && change.added_s() >= noise_s_ && percent_change(change) > limit_percent;
        }
        std::ranges::stable_sort(changes_, {}, [](const Change& change) {
            return std::pair(change.site().kind == RegionKind::program, -std::abs(change.added_s()));
        });
    }

    [[nodiscard]] bool failed() const { return std::ranges::any_of(changes_, &Change::regression); }

    void write_json(std::ostream& out) const {
        JsonWriter json;
        json.begin_object().field("schema", json_schema).field("regression", failed());
        json.field("noisy", before_.noisy || after_.noisy).field("warnings", warnings());
        json.field("old_wall_s", before_.wall_s).field("new_wall_s", after_.wall_s);
        write_hot_changes(json, hot_changes_);
        json.key("regions").begin_array();
        for (const Change& change : changes_) {
            write_site_fields(json.line().begin_object(), change.site());
            json.field("status", change.status()).field("regression", change.regression);
            json.field("old_name", change.before != nullptr ? std::optional(change.before->site.name) : std::nullopt);
            json.field("old_wall_s", Change::seconds_of(change.before))
                .field("new_wall_s", Change::seconds_of(change.after));
            json.field("change_percent", percent_change(change)).key("values").begin_array();
            for (const ValueChange& value : value_changes(change)) {
                json.begin_object().field("group", value.group).field("name", value.label);
                json.field("old", value.before.value).field("new", value.after.value);
                json.field("estimated", std::min(value.before.coverage, value.after.coverage) < 1).end_object();
            }
            const auto rows = [](const Report& run, const Region* region) {
                return region != nullptr ? rows_of(run, *region) : std::vector<MergedRow>();
            };
            write_hot_changes(json.end_array(),
                              hot_changes(before_, rows(before_, change.before), after_, rows(after_, change.after)));
            json.end_object();
        }
        out << json.end_array().end_object().take() << '\n';
    }

    void write_table(const Options& options, std::ostream& out) const {
        constexpr std::size_t screenful = 20;
        std::vector<Change> shown;
        for (const Change& change : changes_) {
            const bool always =
                options.top == 0 || options.full || change.regression || change.site().kind == RegionKind::program;
            if (always || shown.size() < options.top.value_or(screenful)) shown.push_back(change);
        }
        Terminal terminal(out, options);
        terminal.paragraph(run_name(before_) + ": " + run_facts(before_), Tone::bold, "Old: ");
        terminal.paragraph(run_name(after_) + ": " + run_facts(after_), Tone::bold, "New: ");
        for (const std::string& warning : warnings()) terminal.paragraph(warning, Tone::warning, "Warning: ");
        terminal.blank_line();
        terminal.table(time_table(shown));
        if (shown.size() < changes_.size()) {
            terminal.paragraph(fmt::format("... and {} more; --full shows all.", changes_.size() - shown.size()),
                               Tone::faint);
        }
        if (!hot_changes_.empty()) {
            constexpr std::size_t few = 8;
            terminal.heading("Hot spots: CPU time in work, estimated from samples");
            terminal.table(hot_change_table(
                std::span(hot_changes_).first(std::min(options.full ? SIZE_MAX : few, hot_changes_.size()))));
        }
        if (Table values = value_table(shown, options); !values.names.cells.empty()) {
            terminal.heading(options.metrics.empty() ? "Events and metrics that changed by 5% or more"
                                                     : "Events and metrics");
            terminal.table(std::move(values));
        }
        if (limit_percent_) write_verdict(terminal, *limit_percent_);
    }

private:
    [[nodiscard]] std::vector<std::string> warnings() const {
        std::vector<std::string> all;
        for (const auto& [label, report] : {std::pair("Old", &before_), std::pair("New", &after_)}) {
            for (const std::string& warning : report->warnings) all.push_back(fmt::format("{}: {}", label, warning));
        }
        return all;
    }

    [[nodiscard]] const std::string& name_of(const Change& change) const {
        return change.after != nullptr ? new_names_[static_cast<std::size_t>(change.after - after_.regions.data())]
                                       : old_names_[static_cast<std::size_t>(change.before - before_.regions.data())];
    }

    [[nodiscard]] Table time_table(const std::vector<Change>& changes) const {
        Table table{{"Region", {}},
                    {{"Old [s]", {}},
                     {"New [s]", {}},
                     {"Change [s]", {}, 1},
                     {"Change [%]", {}},
                     {"Old calls", {}, 2},
                     {"New calls", {}, 2}},
                    {}};
        for (const Change& change : changes) {
            const double added_s = change.added_s();
            const auto seconds = [](const Region* region) {
                return region != nullptr ? seconds_text(region->times.wall_so_far_s()) : "-";
            };
            const auto calls = [](const Region* region) {
                return region != nullptr ? std::to_string(region->times.calls) : "-";
            };
            const std::vector<std::string> cells{
                seconds(change.before),
                seconds(change.after),
                (added_s > 0 ? "+" : "") + seconds_text(added_s),
                change.in_both() ? change_text(percent_change(change)) : change.status(),
                calls(change.before),
                calls(change.after)};
            table.names.cells.push_back(name_of(change));
            table.tones.push_back(std::abs(added_s) < noise_s_ ? Tone::plain : added_s > 0 ? Tone::bad : Tone::good);
            for (std::size_t i = 0; i < cells.size(); ++i) table.columns[i].cells.push_back(cells[i]);
        }
        return table;
    }

    [[nodiscard]] Table value_table(const std::vector<Change>& changes, const Options& options) const {
        constexpr double least_percent = 5;
        Table table{{"Region", {}}, {{"Old", {}}, {"New", {}}, {"Change [%]", {}}}, {}};
        const auto add_row = [&](std::string name, const std::vector<std::string>& cells) {
            table.names.cells.push_back(std::move(name));
            for (std::size_t i = 0; i < cells.size(); ++i) table.columns[i].cells.push_back(cells[i]);
        };
        for (const Change& change : changes) {
            bool named = false;
            for (const ValueChange& value : value_changes(change)) {
                const auto percent = percent_change(value.before.value, value.after.value);
                if (options.metrics.empty() && percent && std::abs(*percent) < least_percent) continue;
                if (!std::exchange(named, true)) add_row(name_of(change), {"", "", ""});
                add_row(
                    fmt::format("  {}{}", after_.groups.size() > 1 ? value.group + ": " : "", value.label_with_unit),
                    {count_text(value.before), count_text(value.after), change_text(percent)});
            }
        }
        return table;
    }

    /// The events and metrics that both runs have, by the names of group and label.
    [[nodiscard]] std::vector<ValueChange> value_changes(const Change& change) const {
        std::vector<ValueChange> values;
        if (!change.in_both()) return values;
        for (const Measurement& now : change.after->measurements) {
            const LabelledGroup& labelled = after_.groups[now.group];
            // Every event string makes a group named Custom, so the groups must also have a label in common.
            const auto then = std::ranges::find_if(change.before->measurements, [&](const Measurement& one) {
                const LabelledGroup& old = before_.groups[one.group];
                return old.group.name == labelled.group.name &&
                       std::ranges::find_first_of(old.labels, labelled.labels) != old.labels.end();
            });
            if (then == change.before->measurements.end()) continue;
            const auto& old_labels = before_.groups[then->group].labels;
            for (const std::size_t i : labelled.shown) {
                const auto old =
                    static_cast<std::size_t>(std::ranges::find(old_labels, labelled.labels[i]) - old_labels.begin());
                if (old == old_labels.size() || !(then->values[old].value || now.values[i].value)) continue;
                values.push_back({labelled.group.name, labelled.labels[i], label_text(labelled, i), then->values[old],
                                  now.values[i]});
            }
        }
        return values;
    }

    void write_verdict(Terminal& terminal, double limit_percent) const {
        terminal.blank_line();
        for (const Change& change : changes_) {
            if (!change.regression) continue;
            terminal.paragraph(
                fmt::format("Regression: {} is {}% slower, and the limit is {}%.", change.site().name,
                            percent_text(change.added_s(), Change::seconds_of(change.before)), limit_percent),
                Tone::bad);
        }
        if (!failed()) terminal.paragraph(fmt::format("No regression above {}%.", limit_percent), Tone::good);
    }

    const Report& before_;
    const Report& after_;
    std::optional<double> limit_percent_;
    double noise_s_;
    std::vector<Change> changes_;
    std::vector<HotChange> hot_changes_ = hot_changes(before_, shown_rows(before_), after_, shown_rows(after_));
    std::vector<std::string> old_names_ = short_names(before_);
    std::vector<std::string> new_names_ = short_names(after_);
};

void require_complete(const Report& report) {
    for (const Source& source : report.sources) {
        if (source.plain || source.process.complete) continue;
        throw InputError(
            fmt::format("{}: the run is incomplete, so --fail-above cannot judge it", source.path.string()));
    }
}

}  // namespace

bool write_diff(const Report& before, const Report& after, std::optional<double> limit_percent, const Options& options,
                std::ostream& out) {
    if (limit_percent) {
        require_complete(before);
        require_complete(after);
    }
    const Diff diff(before, after, limit_percent);
    options.format == Format::json ? diff.write_json(out) : diff.write_table(options, out);
    return diff.failed();
}

}  // namespace likwid_auto::report
