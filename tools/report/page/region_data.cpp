// The page's data for the regions and their nesting.
#include "tools/report/analysis/accounting.h"
#include "tools/report/analysis/totals.h"
#include "tools/report/model/wording.h"
#include "tools/report/page/page_data.h"
#include "tools/report/page/sample_data.h"

namespace likwid_auto::report {
namespace {

// Past these numbers of thread rows, a region keeps only those of one process, so that the page opens quickly.
constexpr std::size_t most_rows = 400'000;
constexpr std::size_t most_rows_with_events = 20'000;

class RegionData {
public:
    RegionData(JsonWriter& json, const Report& report, const std::vector<std::string>& names)
        : json_(json), report_(report), names_(names) {}

    void write_region(std::size_t index) {
        const Region& region = report_.regions[index];
        json_.field("id", index).field("name", names_[index]);
        if (names_[index] != region.site.name) json_.field("wholeName", region.site.name);
        json_.field("kind", region.site.traits().name).field("place", place_of(region.site.file, region.site.line));
        json_.field("callers", region.callers).field("onDevice", region.site.traits().on_device());
        json_.field("splitsWaits", knows_waits(region.site, report_.sources[region.times.slowest]));
        write_list(json_, "constructs", region.constructs, [&](const profile::Construct& construct) {
            json_.field("name", construct.name + (construct.estimated ? " (estimated)" : ""))
                .field("place", place_of(construct.file, construct.line));
            json_.field("calls", std::to_string(construct.calls))
                .field("time", construct.time_s)
                .field("wait", construct.wait_s);
            if (construct.is(core::ConstructFamily::stretch)) json_.field("imbalance", construct.imbalance_s);
        });
        write_figures(region);
        write_code_fields(json_, report_, index, sources_);
    }

    void write_node(const Node& node) {
        json_.field("region", node.region).field("name", names_[node.region]);
        json_.field("parent", node.parent).field("depth", node.depth).field("calls", std::to_string(node.calls));
        json_.field("wall", node.wall_s).field("self", node.self_s);
        write_list(json_, "allThreads", node.all_threads, [&](const Measurement& one) { write_totals(one); });
        if (!node.own) return;
        json_.key("own").begin_object();
        write_figures(*node.own);
        json_.end_object();
    }

private:
    void write_values(const LabelledGroup& labelled, std::span<const Count> values) {
        json_.begin_array();
        for (const std::size_t i : labelled.shown)
            json_.begin_array().value(values[i].value).value(values[i].coverage).end_array();
        json_.end_array();
    }

    void write_totals(const Measurement& measurement) {
        json_.field("group", measurement.group).field("share", measurement.share).key("values");
        write_values(report_.groups[measurement.group], measurement.values);
    }

    void write_thread_events(const Region& region, const Measurement& measurement, std::size_t first_process) {
        const LabelledGroup& labelled = report_.groups[measurement.group];
        const bool has_room = rows_with_events_ <= most_rows_with_events;
        json_.key("threads").begin_array();
        for (const ProcessPart& part : measurement.parts) {
            if (!has_room && (part.process != first_process || rows_with_events_ > 4 * most_rows_with_events)) continue;
            for (const ThreadRow& row : part.threads) {
                json_.begin_array().value(part.process).value(row.thread);
                write_values(labelled, with_metrics(labelled, row.events, row.counted_s(region.site.kind),
                                                    report_.sources[part.process].machine));
                json_.end_array();
            }
            rows_with_events_ += part.threads.size();
        }
        json_.end_array();
    }

    /// The pieces of its bar in the table. A parallel region has those of the breakdown.
    void write_bar(const Region& region) {
        const MergedTimes& times = region.times;
        json_.key("bar").begin_array();
        const auto piece = [&](std::string_view colour, double seconds) {
            if (seconds > 0) json_.begin_array().value(colour).value(seconds).end_array();
        };
        if (region.site.traits().is_team()) {
            for (const Slice& slice : slices_of(account_team(times))) piece(slice.key, slice.seconds);
        } else {
            piece("unsplit", times.wall_s - times.mpi_s);
            piece("mpi_s", std::min(times.wall_s, times.mpi_s));
        }
        piece("open", times.open_s);
        json_.end_array();
    }

    void write_figures(const Region& region) {
        const MergedTimes& times = region.times;
        // As text, since JavaScript's numbers are exact only up to 2^53.
        json_.field("calls", std::to_string(times.calls)).field("open", times.open);
        json_.field("wall", times.wall_so_far_s()).field("least", times.least_useful_s).field("slowest", times.slowest);
        json_.field("processes", times.processes);
        json_.field("shortest", times.shortest_s).field("mean", times.mean_s).field("longest", times.longest_s);
        if (times.mpi_s > 0) json_.field("mpi", times.mpi_s);
        if (times.overhead_s > 0) json_.field("overhead", times.overhead_s);
        std::vector<double> team_s;
        for (const auto& category : categories_) team_s.push_back(times.shown_team_s()[category.id]);
        if (region.site.traits().is_team()) json_.field("team", team_s);
        write_bar(region);

        std::vector<ProcessPart> parts = parts_over_groups(report_, region);
        // The page shows a process that is stuck in the region before the slowest.
        const auto open = std::ranges::find_if(parts, [](const ProcessPart& part) { return part.times.open; });
        const std::size_t first = open == parts.end() ? times.slowest : open->process;
        json_.field("first", first);
        write_list(json_, "measurements", region.measurements, [&](const Measurement& measurement) {
            write_totals(measurement);
            write_thread_events(region, measurement, first);
        });
        if (rows_ > most_rows) std::erase_if(parts, [&](const ProcessPart& part) { return part.process != first; });
        write_list(json_, "parts", parts, [&](const ProcessPart& part) { write_part(part); });
    }

    void write_part(const ProcessPart& part) {
        if (part.times.open) json_.field("open", true);
        json_.field("process", part.process).key("rows").begin_array();
        for (const ThreadRow& row : part.threads) {
            json_.begin_array().value(row.thread).value(row.cpu);
            const auto seconds = core::by_category(row.seconds);
            for (const auto& category : categories_) json_.value(std::round(seconds[category.id] * 1e9) / 1e9);
            json_.end_array();
        }
        json_.end_array();
        rows_ += part.threads.size();
    }

    JsonWriter& json_;
    const Report& report_;
    const std::vector<std::string>& names_;
    std::vector<core::CategoryInfo> categories_ = measured(report_, core::categories);
    SourceLines sources_;
    std::size_t rows_ = 0;
    std::size_t rows_with_events_ = 0;
};

}  // namespace

void write_regions(JsonWriter& json, const Report& report, const std::vector<std::string>& names) {
    RegionData data(json, report, names);
    write_list(json, "regions", report.shown, [&](std::size_t index) { data.write_region(index); });
    write_list(json, "tree", report.tree, [&](const Node& node) { data.write_node(node); });
}

}  // namespace likwid_auto::report
