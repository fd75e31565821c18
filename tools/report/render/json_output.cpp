#include <algorithm>
#include <ostream>

#include "tools/report/analysis/accounting.h"
#include "tools/report/analysis/totals.h"
#include "tools/report/findings/findings.h"
#include "tools/report/model/wording.h"
#include "tools/report/render/outputs.h"

namespace likwid_auto::report {
namespace {

/// `values` holds the events, and the metrics too unless it is a thread's or a socket's row.
void write_values(JsonWriter& json, const LabelledGroup& labelled, std::span<const Count> values) {
    const auto write_object = [&](std::string_view name, auto wanted, auto number) {
        json.key(name).begin_object();
        for (const std::size_t i : labelled.shown) {
            if (i < values.size() && wanted(i)) json.field(labelled.labels[i], values[i].*number);
        }
        json.end_object();
    };
    const auto is_estimate = [&](std::size_t i) {
        return i < values.size() && values[i].value && values[i].coverage < 1;
    };
    write_object(
        "events", [&](std::size_t i) { return labelled.is_event(i); }, &Count::value);
    if (values.size() > labelled.group.events.size()) {
        write_object(
            "metrics", [&](std::size_t i) { return !labelled.is_event(i); }, &Count::value);
    }
    if (std::ranges::any_of(labelled.shown, is_estimate)) write_object("estimated", is_estimate, &Count::coverage);
}

void write_totals(JsonWriter& json, const LabelledGroup& labelled, const Measurement& measurement) {
    json.field("group", labelled.group.name);
    write_values(json, labelled, measurement.values);
    if (labelled.group.metrics.empty()) json.key("metrics").begin_object().end_object();
    json.key("socket_wide").begin_array();
    for (const std::size_t i : labelled.shown) {
        if (labelled.socket_wide[i]) json.value(labelled.labels[i]);
    }
    json.end_array();
}

void write_merged_times(JsonWriter& json, const MergedTimes& times, bool is_team, bool sees_inside) {
    json.field("calls", times.calls).field("wall_s", times.wall_so_far_s());
    json.field("wall_min_s", times.least_wall_s).field("wall_mean_s", times.mean_wall_s);
    json.field("slowest_process", times.slowest).field("open", times.open);
    json.field("open_calls", only_if(sees_inside || !times.open, times.open_calls))
        .field("open_s", only_if(sees_inside || !times.open, times.open_s));
    json.field("shortest_s", times.shortest_s).field("mean_s", times.mean_s).field("longest_s", times.longest_s);
    for (const auto& category : core::categories)
        json.field(category.team_key, only_if(is_team, times.team_s[category.id]));
    json.field("fork_s", only_if(is_team, times.fork_s)).field("join_s", only_if(is_team, times.join_s));
    json.field("sync_s", only_if(is_team && sees_inside, times.sync_s))
        .field("net_imbalance_s", only_if(is_team, times.imbalance_s()));
    json.field("untimed", times.untimed);
}

void write_constructs(JsonWriter& json, const Region& region) {
    json.key("constructs").begin_array();
    for (const profile::Construct& construct : region.constructs) {
        const std::string_view schedule = core::schedule_names[construct.schedule];
        json.line().begin_object().field("kind", core::construct_kinds[construct.traits().reported_as].name);
        json.field("detail", construct.traits().name).field("name", construct.name);
        json.field("file", only_if(!construct.file.empty(), construct.file))
            .field("line", only_if(construct.line > 0, construct.line));
        json.field("near", construct.near).field("schedule", only_if(!schedule.empty(), schedule));
        json.field("calls", construct.calls).field("time_s", construct.time_s).field("wait_s", construct.wait_s);
        json.field("time_estimated", construct.estimated);
        json.field("net_imbalance_s", only_if(construct.is(core::ConstructFamily::stretch), construct.imbalance_s))
            .end_object();
    }
    json.end_array();
}

void write_thread_rows(JsonWriter& json, const LabelledGroup& labelled, const ProcessPart& part,
                       const profile::Site& site, const Source& source) {
    for (const ThreadRow& row : part.threads) {
        json.line().begin_object().field("process", part.process).field("thread", row.thread);
        json.field("cpu", only_if(row.cpu >= 0, row.cpu)).field("calls", row.calls);
        const auto times = known_times(row, site, source);
        json.field("work_s", row.work_s()).field("wait_s", known_wait_s(times));
        if (!source.plain) {
            for (const auto& wait : core::wait_activities) json.field(wait.key, times[wait.id]);
            json.field("cpu_s", row.cpu_s).field("migrations", row.migrations);
            if (row.coverage < 1) json.field("coverage", row.coverage);
        }
        if (site.traits().is_whole_life()) {
            json.field("name", only_if(!row.name.empty(), row.name));
            json.field("preempted_s", row.preempted_s).field("blocked_s", blocked_s(row));
        }
        write_values(json, labelled, row.events);
        json.end_object();
    }
}

void write_entry(JsonWriter& json, const Report& report, std::size_t id, const Measurement& measurement) {
    const Region& region = report.regions[id];
    const LabelledGroup& labelled = report.groups[measurement.group];
    json.line().begin_object().field("id", id);
    write_site_fields(json, region.site);
    json.field("callers", region.callers);
    write_merged_times(json, measurement.times, region.site.traits().is_team(),
                       report.sources[measurement.times.slowest].sees_inside);
    json.field("overhead_s", only_if(!report.sources[measurement.times.slowest].plain, measurement.times.overhead_s));
    json.field("total_calls", region.times.calls).field("total_wall_s", region.times.wall_so_far_s());
    json.field("mpi_s", only_if(report.job.has_value(), region.times.mpi_s)).field("share", measurement.share);
    write_totals(json, labelled, measurement);
    json.key("sockets").begin_array();
    for (const SocketCounts& socket : distinct_sockets(measurement, report)) {
        json.begin_object().field("host", report.sources[socket.part->process].machine.host);
        write_values(json.field("socket", socket.row->socket), labelled, socket.row->events);
        json.end_object();
    }
    json.end_array().key("threads").begin_array();
    for (const ProcessPart& part : measurement.parts)
        write_thread_rows(json, labelled, part, region.site, report.sources[part.process]);
    write_constructs(json.end_array(), region);
    write_hot_fields(json, report, region.hot);
    json.end_object();
}

void write_sources(JsonWriter& json, const Report& report) {
    json.line().key("processes").begin_array();
    for (const Source& source : report.sources) {
        const bool plain = source.plain;
        const profile::Process& process = source.process;
        json.line().begin_object().field("pid", only_if(!plain, process.pid)).field("rank", process.rank);
        json.field("host", only_if(!plain, source.machine.host)).field("complete", process.complete);
        json.field("running", process.running).field("wall_s", only_if(!plain, process.wall_s));
        json.field("program", only_if(!plain, process.program)).field("command", process.command);
        json.field("job", only_if(!process.job.empty(), process.job)).field("pinned_to", process.pinned_to);
        json.field("path", source.path.string()).field("peak_bytes", source.peak_bytes);
        json.field("system_s", source.usage ? std::optional(source.usage->system_s) : std::nullopt).key("trace");
        if (source.trace) {
            json.begin_object()
                .field("events", source.trace->events)
                .field("dropped", source.trace->dropped)
                .end_object();
        } else {
            json.null();
        }
        json.end_object();
    }
    json.end_array();
}

void write_accounting(JsonWriter& json, const Accounting& run) {
    json.begin_object().field("process", run.process).field("wall_s", run.wall_s);
    // In the released parts, MPI outside teams is serial code.
    json.field("serial_s", run.serial_s + run.serial_mpi_s);
    core::PerCategory<double> released_s{{-run.serial_mpi_s}};
    for (const auto& part : core::categories) released_s[part.released_as] += std::max(0.0, run.parallel_s[part.id]);
    for (const auto& part : core::categories) {
        if (part.released_as == part.id) json.field(part.key, std::max(0.0, released_s[part.id]));
    }
    json.field("runtime_s", run.runtime_s + run.profiler_s).key("parts").begin_object();
    for (const Slice& slice : slices_of(run)) json.field(slice.key, slice.seconds);
    json.end_object().field("busy_cpus", run.busy_cpus);
    json.field("pthread_s", run.pthread_s).field("unmeasured", run.unmeasured).field("team", run.team);
    json.field("parallel_efficiency", run.parallel_efficiency).field("load_balance", run.load_balance);
    json.field("speedup_limit", run.speedup_limit).end_object();
}

void write_own_cost(JsonWriter& json, const Report& report) {
    const Source* source = costliest_process(report);
    json.line().key("own_cost");
    if (source == nullptr) {
        json.null();
        return;
    }
    const profile::OwnCost& cost = *source->own_cost;
    json.begin_object().field("process", source - report.sources.data()).field("total_s", cost.total_s());
    json.field("start_and_exit_s", cost.start_and_exit_s).field("calls_s", cost.calls_s);
    json.field("kernel_s", cost.kernel_s).field("collector_s", cost.collector_s).end_object();
}

void write_history(JsonWriter& json, const Report& report) {
    const std::vector<Slice> slices = slices_of({});
    json.line().key("history").begin_array();
    for (const Step& step : report.history) {
        json.line().begin_object().field("end_s", step.end_s).key("parts").begin_object();
        for (std::size_t i = 0; i < slices.size(); ++i) json.field(slices[i].key, step.parts_s[i]);
        json.end_object().field("busy_cpus", step.busy_cpus).field("resident_bytes", step.resident_bytes).end_object();
    }
    json.end_array();
}

void write_findings(JsonWriter& json, const Report& report) {
    json.line().key("findings").begin_array();
    for (const Finding& finding : report.findings) {
        const profile::Site site = finding.region ? report.regions[*finding.region].site : profile::Site{};
        json.line()
            .begin_object()
            .field("kind", finding.kind)
            .field("region", only_if(finding.region.has_value(), site.name));
        json.field("id", finding.region).field("file", only_if(!finding.file.empty(), finding.file));
        json.field("line", only_if(finding.line > 0, finding.line))
            .field("ranks", only_if(!finding.ranks.empty(), finding.ranks));
        json.field("saving_s", finding.saving_s).field("text", finding_text(report, finding));
        json.field("evidence", finding.evidence).field("next_step", finding.next_step).end_object();
    }
    json.end_array().line().field("checked", report.checked).field("unseen", report.unseen);
}

void write_gaps(JsonWriter& json, const Report& report) {
    json.line().key("serial").begin_object().key("gaps").begin_array();
    for (const Gap& gap : report.gaps) {
        json.line()
            .begin_object()
            .field("after", gap.after)
            .field("before", gap.before)
            .field("name", gap_name(report, gap));
        write_hot_fields(json.field("calls", gap.calls).field("time_s", gap.time_s), report, gap.hot);
        json.end_object();
    }
    write_hot_fields(json.end_array(), report, report.serial_hot);
    json.end_object();
}

void write_tree(JsonWriter& json, const Report& report) {
    json.line().key("tree").begin_array();
    for (const Node& node : report.tree) {
        const profile::Site& site = report.regions[node.region].site;
        json.line().begin_object().field("id", node.region).field("kind", site.traits().name).field("name", site.name);
        json.field("parent", node.parent).field("depth", node.depth).field("calls", node.calls);
        json.field("wall_s", node.wall_s).field("self_s", node.self_s).key("all_threads").begin_array();
        for (const Measurement& measurement : node.all_threads) {
            write_totals(json.begin_object(), report.groups[measurement.group], measurement);
            json.end_object();
        }
        json.end_array().end_object();
    }
    json.end_array();
}

}  // namespace

void write_site_fields(JsonWriter& json, const profile::Site& site) {
    json.field("kind", site.traits().name).field("name", site.name);
    json.field("function", only_if(!site.function.empty(), site.function));
    json.field("file", only_if(!site.file.empty(), site.file)).field("line", only_if(site.line > 0, site.line));
    json.field("module", only_if(!site.module.empty(), site.module));
}

void write_json(const Report& report, std::ostream& out) {
    JsonWriter json;
    json.begin_object().field("schema", json_schema).field("complete", report.complete);
    json.field("running", report.running).field("wall_s", report.wall_s).field("noisy", report.noisy);
    json.line().field("warnings", warning_texts(report)).line().field("notes", report.notes);
    write_sources(json, report);
    json.line().key("accounting");
    if (report.accounting) {
        write_accounting(json, report.breakdown());
    } else {
        json.null();
    }
    write_own_cost(json, report);
    write_history(json, report);
    write_job(json, report);
    write_findings(json, report);
    write_sampling(json, report);
    write_gaps(json, report);
    write_tree(json, report);
    json.line().key("regions").begin_array();
    for (const std::size_t index : report.shown) {
        for (const Measurement& measurement : report.regions[index].measurements)
            write_entry(json, report, index, measurement);
        out << json.take();
    }
    out << json.end_array().end_object().take() << '\n';
}

}  // namespace likwid_auto::report
