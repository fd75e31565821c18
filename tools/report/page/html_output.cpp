// Writes the HTML page from page.html, page.css and the scripts, with the data that those draw. The data's format is
// internal, and may change.
#include <algorithm>
#include <cmath>
#include <map>
#include <ostream>

#include "page_files.h"
#include "support/json_writer.h"
#include "support/unicode.h"
#include "tools/report/analysis/accounting.h"
#include "tools/report/analysis/totals.h"
#include "tools/report/findings/findings.h"
#include "tools/report/model/hot_wording.h"
#include "tools/report/model/short_names.h"
#include "tools/report/model/wording.h"
#include "tools/report/page/sample_data.h"
#include "tools/report/render/outputs.h"

namespace likwid_auto::report {
namespace {

/// Past this many thread rows, a region keeps only those of its slowest process, so that the page opens quickly.
constexpr std::size_t thread_row_budget = 400'000;

constexpr bool has_colour(const core::CategoryInfo& category) {
    return page_style.find(category.key) != std::string_view::npos;
}
static_assert(std::ranges::all_of(core::categories, has_colour), "page.css needs a rule for each category's key");

class PageData {
public:
    explicit PageData(const Report& report) : report_(report), names_(short_names(report)) {}

    std::string write() {
        json_.begin_object().field("name", run_name(report_)).field("facts", run_facts(report_));
        json_.field("complete", report_.complete).field("wall", report_.wall_s).field("notes", report_.notes);
        json_.field("warnings", warning_texts(report_)).field("idle", idle_threads_text(report_));
        json_.field("checks", report_.hidden_findings > 0 ? "" : checks_text(report_));
        write_list("gaps", report_.gaps, [&](const Gap& gap) {
            json_.field("name", printable(gap_name(report_, gap))).field("calls", std::to_string(gap.calls));
            json_.field("time", gap.time_s);
            json_.field("hottest",
                        gap.hot.spots.empty() ? "" : printable(spot_text(*report_.samples, gap.hot.spots.front())));
        });
        write_list("threads", report_.threads, [&](const ThreadLife& life) {
            json_.field("name", printable(fmt::format("{} {}", life.row.thread, life.name)))
                .field("idle", life.idle)
                .field("life", life.row.seconds.sum());
            json_.field("running", life.row.cpu_s).field("blocked", blocked_s(life.row));
            json_.field("preempted", life.row.preempted_s);
        });
        if (report_.accounting) write_breakdown(report_.breakdown());
        if (report_.job) write_job(*report_.job);
        write_list("categories", categories_, [&](const core::CategoryInfo& category) {
            json_.field("key", category.key).field("name", category.name).field("legend", category.legend);
        });
        write_list("findings", report_.findings, [&](const Finding& finding) { write_finding(finding); });
        write_list("groups", report_.groups, [&](const LabelledGroup& labelled) { write_group(labelled); });
        write_list("processes", report_.sources, [&](const Source& source) {
            json_.field("name", process_name(source)).field("host", source.machine.host);
        });
        write_hosts();
        write_list("regions", report_.shown, [&](std::size_t index) { write_region(index); });
        write_list("tree", report_.tree, [&](const Node& node) { write_node(node); });
        return json_.end_object().take();
    }

private:
    void write_list(std::string_view name, const auto& items, auto write_fields) {
        json_.key(name).begin_array();
        for (const auto& item : items) {
            json_.line().begin_object();
            write_fields(item);
            json_.end_object();
        }
        json_.end_array();
    }

    void write_breakdown(const Accounting& run) {
        json_.key("breakdown")
            .begin_object()
            .field("scope", printable(breakdown_scope(report_)))
            .field("wall", run.wall_s);
        json_.field("efficiency", run.parallel_efficiency).field("balance", run.load_balance);
        json_.field("limit", report_.job ? std::nullopt : telling_speedup_limit(run)).field("busy", run.busy_cpus);
        write_list("slices", slices_of(run), [&](const Slice& slice) {
            json_.field("key", slice.key).field("label", slice.label).field("seconds", slice.seconds);
        });
        json_.end_object();
    }

    void write_mpi_calls(const std::vector<profile::MpiCalls>& list) {
        write_list("calls", list, [&](const profile::MpiCalls& calls) {
            json_.field("name", printable(calls.function)).field("caller", printable(short_name(calls.caller)));
            json_.field("place", place_of(calls.file, calls.line)).field("calls", std::to_string(calls.calls));
            json_.field("time", calls.time_s).field("wait", mpi_wait_text(calls)).field("data", bytes_text(calls));
        });
    }

    void write_rank(const Rank& rank) {
        const Accounting& run = report_.sources[rank.process].accounting;
        json_.field("number", rank.number)
            .field("process", rank.process)
            .field("wall", run.wall_s)
            .field("busy", run.busy_cpus);
        json_.field("useful", run.useful_s()).field("mpi", rank.all.time_s).field("wait", mpi_wait_text(rank.all));
        if (rank.state != RankState::finished) json_.field("state", printable(unfinished_text(report_, rank)));
        json_.key("parts").begin_array();
        for (const Slice& slice : slices_of(run)) json_.value(slice.seconds);
        json_.end_array();
        write_mpi_calls(rank.calls);
    }

    void write_job(const Job& job) {
        const std::array<std::pair<const char*, const Efficiencies*>, 3> levels{
            {{"MPI", &job.mpi}, {"OpenMP", &job.openmp}, {"Together", &job.hybrid}}};
        json_.key("job").begin_object().field("slowest", job.slowest);
        write_list("levels", std::span(levels).first(job.openmp.parallel ? 3 : 1), [&](const auto& level) {
            json_.field("name", level.first).field("parallel", level.second->parallel);
            json_.field("balance", level.second->load_balance).field("communication", level.second->communication);
        });
        write_list("ranks", job.ranks, [&](const Rank& rank) { write_rank(rank); });
        write_mpi_calls(job.calls);
        json_.end_object();
    }

    void write_finding(const Finding& finding) {
        json_.field("text", finding_text(report_, finding, &names_)).field("evidence", finding.evidence);
        json_.field("next", finding.next_step).field("saving", finding.saving_s).field("region", finding.region);
        json_.field("place", place_of(finding.file, finding.line));
    }

    void write_group(const LabelledGroup& labelled) {
        json_.field("name", labelled.group.name);
        write_list("labels", labelled.shown, [&](std::size_t i) {
            json_.field("name", label_text(labelled, i)).field("socketWide", labelled.socket_wide[i]);
            json_.field("isEvent", labelled.is_event(i));
            if (labelled.is_event(i)) json_.field("reason", labelled.group.events[i].unavailable);
        });
    }

    void write_hosts() {
        std::map<std::string, std::map<int, profile::Cpu>> hosts;
        for (const Source& source : report_.sources) {
            for (const auto& cpu : source.machine.cpus) hosts[source.machine.host].emplace(cpu.id, cpu);
        }
        write_list("hosts", hosts, [&](const auto& host) {
            json_.field("name", host.first).key("cpus").begin_array();
            for (const auto& [id, cpu] : host.second) json_.value(std::vector{id, cpu.core, cpu.socket});
            json_.end_array();
        });
    }

    void write_measurements(const std::vector<Measurement>& measurements) {
        write_list("measurements", measurements, [&](const Measurement& measurement) {
            json_.field("group", measurement.group).field("share", measurement.share).key("values").begin_array();
            for (const std::size_t i : report_.groups[measurement.group].shown) {
                json_.begin_array()
                    .value(measurement.values[i].value)
                    .value(measurement.values[i].coverage)
                    .end_array();
            }
            json_.end_array();
        });
    }

    void write_region(std::size_t index) {
        const Region& region = report_.regions[index];
        const MergedTimes& times = region.times;
        json_.field("id", index).field("name", printable(names_[index]));
        if (names_[index] != region.site.name) json_.field("wholeName", printable(region.site.name));
        json_.field("kind", region.site.traits().name).field("place", place_of(region.site.file, region.site.line));
        json_.field("callers", region.callers).field("open", times.open);
        // As text, since JavaScript's numbers are exact only up to 2^53.
        json_.field("calls", std::to_string(times.calls));
        json_.field("wall", times.wall_so_far_s()).field("least", times.least_useful_s).field("slowest", times.slowest);
        json_.field("processes", times.processes);
        json_.field("shortest", times.shortest_s).field("mean", times.mean_s).field("longest", times.longest_s);
        if (times.mpi_s > 0) json_.field("mpi", times.mpi_s);
        if (times.overhead_s > 0) json_.field("overhead", times.overhead_s);
        json_.field("onDevice", region.site.traits().on_device())
            .field("splitsWaits", knows_waits(region.site, report_.sources[times.slowest]));
        std::vector<double> team_s;
        for (const auto& category : categories_) team_s.push_back(times.shown_team_s()[category.id]);
        if (region.site.traits().is_team()) json_.field("team", team_s).field("runtime", times.runtime_s());
        write_list("constructs", region.constructs, [&](const profile::Construct& construct) {
            json_.field("name", printable(construct.name)).field("place", place_of(construct.file, construct.line));
            json_.field("calls", std::to_string(construct.calls))
                .field("time", construct.time_s)
                .field("wait", construct.wait_s);
            if (construct.is(core::ConstructFamily::stretch)) json_.field("imbalance", construct.imbalance_s);
        });
        write_measurements(region.measurements);
        write_parts(region);
        write_code_fields(json_, report_, index, sources_);
    }

    void write_parts(const Region& region) {
        std::vector<ProcessPart> parts = parts_over_groups(report_, region);
        if (rows_written_ > thread_row_budget) {
            std::erase_if(parts, [&](const ProcessPart& part) { return part.process != region.times.slowest; });
        }
        write_list("parts", parts, [&](const ProcessPart& part) {
            json_.field("process", part.process).key("rows").begin_array();
            for (const ThreadRow& row : part.threads) {
                json_.begin_array().value(row.thread).value(row.cpu);
                const auto seconds = core::by_category(row.seconds);
                for (const auto& category : categories_) json_.value(std::round(seconds[category.id] * 1e9) / 1e9);
                json_.end_array();
            }
            json_.end_array();
            rows_written_ += part.threads.size();
        });
    }

    void write_node(const Node& node) {
        json_.field("region", node.region).field("name", printable(names_[node.region]));
        json_.field("parent", node.parent).field("depth", node.depth).field("calls", std::to_string(node.calls));
        json_.field("wall", node.wall_s).field("self", node.self_s);
        write_measurements(node.all_threads);
    }

    const Report& report_;
    std::vector<core::CategoryInfo> categories_ = measured(report_, core::categories);
    std::vector<std::string> names_;
    JsonWriter json_;
    SourceLines sources_;
    std::size_t rows_written_ = 0;
};

}  // namespace

void write_html(const Report& report, std::ostream& out) {
    const std::string data = PageData(report).write();
    const std::map<std::string_view, std::string_view> fillings{{"style", page_style},
                                                                {"code_script", code_script},
                                                                {"ranks_script", ranks_script},
                                                                {"script", page_script},
                                                                {"data", data}};
    std::string_view rest = page_template;
    for (auto open = rest.find("{{"); open != std::string_view::npos; open = rest.find("{{")) {
        const auto close = rest.find("}}", open);
        out << rest.substr(0, open) << fillings.at(rest.substr(open + 2, close - open - 2));
        rest.remove_prefix(close + 2);
    }
    out << rest;
}

}  // namespace likwid_auto::report
