#include "tools/report/analysis/accounting.h"
#include "tools/report/render/outputs.h"

namespace likwid_auto::report {
namespace {

void write_efficiencies(JsonWriter& json, const Efficiencies& ratios) {
    json.field("load_balance", ratios.load_balance).field("communication_efficiency", ratios.communication);
    json.field("parallel_efficiency", ratios.parallel);
}

void write_level(JsonWriter& json, std::string_view name, const Efficiencies& ratios) {
    json.key(name);
    if (ratios.parallel) {
        write_efficiencies(json.begin_object(), ratios);
        json.end_object();
    } else {
        json.null();
    }
}

void write_rank(JsonWriter& json, const Report& report, const Rank& rank) {
    constexpr std::array states{"finished", "not_finalised", "running", "killed"};
    const Source& source = report.sources[rank.process];
    json.line()
        .begin_object()
        .field("rank", rank.number)
        .field("process", rank.process)
        .field("host", source.machine.host);
    json.field("useful_s", source.accounting.useful_s()).field("mpi_s", rank.all.time_s);
    json.field("wait_s", told_wait_s(rank.all))
        .field("least_wait_s", rank.all.least_wait_s)
        .key("parts")
        .begin_object();
    for (const Slice& slice : slices_of(source.accounting)) json.field(slice.key, slice.seconds);
    json.end_object()
        .field("state", states.at(static_cast<std::size_t>(rank.state)))
        .field("open_region", rank.open_region)
        .key("open_call");
    if (const auto& call = rank.open_call) {
        json.begin_object()
            .field("function", call->function)
            .field("caller", only_if(!call->caller.empty(), call->caller));
        json.field("time_s", call->time_s).end_object();
    } else {
        json.null();
    }
    json.end_object();
}

void write_calls(JsonWriter& json, const profile::MpiCalls& calls) {
    json.line()
        .begin_object()
        .field("function", calls.function)
        .field("caller", only_if(!calls.caller.empty(), calls.caller));
    json.field("file", only_if(!calls.file.empty(), calls.file)).field("line", only_if(calls.line > 0, calls.line));
    json.field("calls", calls.calls).field("time_s", calls.time_s).field("time_estimated", calls.estimated);
    json.field("wait_s", told_wait_s(calls)).field("least_wait_s", calls.least_wait_s);
    json.field("bytes", only_if(calls.bytes_known != core::Bytes::unknown, calls.bytes));
    json.field("bytes_at_most", calls.bytes_known == core::Bytes::at_most).end_object();
}

}  // namespace

void write_job(JsonWriter& json, const Report& report) {
    json.line().key("mpi");
    if (!report.job) {
        json.null();
        return;
    }
    const Job& job = *report.job;
    json.begin_object()
        .field("size", job.size)
        .field("slowest_rank", job.ranks[job.slowest].number)
        .field("runtime_s", job.runtime_s);
    write_efficiencies(json, job.mpi);
    write_level(json, "openmp", job.openmp);
    write_level(json, "hybrid", job.hybrid);
    json.key("ranks").begin_array();
    for (const Rank& rank : job.ranks) write_rank(json, report, rank);
    json.end_array().key("calls").begin_array();
    for (const profile::MpiCalls& calls : job.calls) write_calls(json, calls);
    json.end_array().end_object();
}

}  // namespace likwid_auto::report
