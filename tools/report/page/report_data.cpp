// The page's data for the run as a whole.
#include "tools/report/analysis/accounting.h"
#include "tools/report/findings/findings.h"
#include "tools/report/model/hot_wording.h"
#include "tools/report/model/short_names.h"
#include "tools/report/model/wording.h"
#include "tools/report/page/page_data.h"

namespace likwid_auto::report {
namespace {

/// A name on the page may wrap, but must leave room for the figures.
std::vector<std::string> names_for_page(const Report& report) {
    constexpr std::size_t longest = 100;
    std::vector<std::string> names = short_names(report);
    for (std::string& name : names) name = legible(name);
    return fitted_names(names, longest);
}

/// Empty if the page has the whole run.
std::string filter_text(const Report& report, const Options& options) {
    std::vector<std::string> limits;
    if (!report.shows_all_regions())
        limits.push_back(fmt::format("{} of {}", report.shown.size(), counted_noun(report.regions.size(), "region")));
    if (!options.ranks.empty()) limits.emplace_back("the ranks that --rank names");
    if (!options.metrics.empty()) limits.emplace_back("the metrics that --metric names");
    return limits.empty() ? "" : fmt::format("This page is filtered: it has only {}.", fmt::join(limits, ", and "));
}

class ReportData {
public:
    ReportData(JsonWriter& json, const Report& report) : json_(json), report_(report) {}

    void write() {
        json_.field("name", run_name(report_)).field("facts", run_facts(report_));
        json_.field("complete", report_.complete).field("wall", report_.wall_s).field("notes", report_.notes);
        json_.field("warnings", warning_texts(report_)).field("idle", idle_threads_text(report_));
        json_.field("checks", report_.hidden_findings > 0 ? "" : checks_text(report_));
        write_list(json_, "gaps", report_.gaps, [&](const Gap& gap) {
            json_.field("name", gap_name(report_, gap)).field("calls", std::to_string(gap.calls));
            json_.field("time", gap.time_s);
            json_.field("hottest", gap.hot.spots.empty() ? "" : spot_text(*report_.samples, gap.hot.spots.front()));
        });
        write_list(json_, "threads", report_.threads, [&](const ThreadLife& life) {
            json_.field("name", fmt::format("{} {}", life.row.thread, life.name))
                .field("idle", life.idle)
                .field("life", life.row.seconds.sum());
            json_.field("running", life.row.cpu_s).field("blocked", blocked_s(life.row));
            json_.field("preempted", life.row.preempted_s);
        });
        if (report_.accounting) write_breakdown(report_.breakdown());
        if (report_.job) write_job(*report_.job);
        write_list(json_, "categories", measured(report_, core::categories), [&](const core::CategoryInfo& category) {
            json_.field("key", category.key).field("name", category.name).field("legend", category.legend);
        });
        write_list(json_, "findings", report_.findings, [&](const Finding& finding) { write_finding(finding); });
        write_list(json_, "groups", report_.groups, [&](const LabelledGroup& labelled) { write_group(labelled); });
        write_list(json_, "processes", report_.sources, [&](const Source& source) {
            json_.field("name", process_name(source)).field("host", source.machine.host);
        });
        write_hosts();
        write_history(json_, report_.history);
        write_timeline(json_, report_);
        write_regions(json_, report_, names_);
    }

private:
    void write_breakdown(const Accounting& run) {
        json_.key("breakdown").begin_object().field("scope", breakdown_scope(report_)).field("wall", run.wall_s);
        json_.field("ownCost", own_cost_text(report_));
        json_.field("efficiency", run.parallel_efficiency).field("balance", run.load_balance);
        json_.field("limit", report_.job ? std::nullopt : telling_speedup_limit(run)).field("busy", run.busy_cpus);
        write_list(json_, "slices", slices_of(run), [&](const Slice& slice) {
            json_.field("key", slice.key).field("label", slice.label).field("seconds", slice.seconds);
        });
        json_.end_object();
    }

    void write_mpi_calls(const std::vector<profile::MpiCalls>& list) {
        write_list(json_, "calls", list, [&](const profile::MpiCalls& calls) {
            json_.field("name", calls.function + (calls.estimated ? " (estimated)" : ""))
                .field("caller", short_name(calls.caller));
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
        if (rank.state != RankState::finished) json_.field("state", unfinished_text(report_, rank));
        json_.key("parts").begin_array();
        for (const Slice& slice : slices_of(run)) json_.value(slice.seconds);
        json_.end_array();
        write_mpi_calls(rank.calls);
        constexpr std::size_t most_histories = 1024;
        if (report_.job->ranks.size() <= most_histories) write_history(json_, report_.sources[rank.process].history);
    }

    void write_job(const Job& job) {
        const std::array<std::pair<const char*, const Efficiencies*>, 3> levels{
            {{"MPI", &job.mpi}, {"OpenMP", &job.openmp}, {"Together", &job.hybrid}}};
        json_.key("job").begin_object().field("slowest", job.slowest);
        write_list(json_, "levels", std::span(levels).first(job.openmp.parallel ? 3 : 1), [&](const auto& level) {
            json_.field("name", level.first).field("parallel", level.second->parallel);
            json_.field("balance", level.second->load_balance).field("communication", level.second->communication);
        });
        write_list(json_, "ranks", job.ranks, [&](const Rank& rank) { write_rank(rank); });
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
        write_list(json_, "labels", labelled.shown, [&](std::size_t i) {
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
        write_list(json_, "hosts", hosts, [&](const auto& host) {
            json_.field("name", host.first).key("cpus").begin_array();
            for (const auto& [id, cpu] : host.second) json_.value(std::vector{id, cpu.core, cpu.socket});
            json_.end_array();
        });
    }

    JsonWriter& json_;
    const Report& report_;
    std::vector<std::string> names_ = names_for_page(report_);
};

}  // namespace

void write_report_fields(JsonWriter& json, const Report& report, const Options& options) {
    json.field("filtered", filter_text(report, options));
    ReportData(json, report).write();
}

}  // namespace likwid_auto::report
