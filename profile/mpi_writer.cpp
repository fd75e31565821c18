#include "profile/mpi_writer.h"

namespace likwid_auto::profile {

void write_mpi(JsonWriter& json, const Mpi& mpi) {
    json.line()
        .key("mpi")
        .begin_object()
        .field("rank", mpi.rank)
        .field("size", mpi.size)
        .field("paused", mpi.was_paused);
    json.field("main_thread_s", mpi.main_thread_s).field("other_threads_s", mpi.other_threads_s);
    json.field("teams_s", mpi.teams_s).key("rows").begin_array();
    for (const MpiRow& row : mpi.rows) {
        json.line().begin_array().value(row.function).value(row.caller).value(row.file).value(row.line);
        json.value(row.calls).value(row.time_s).value(row.bytes).value(static_cast<int>(row.bytes_known));
        json.value(row.least_wait_s).value(row.most_wait_s).value(row.channel).end_array();
    }
    json.end_array().key("estimated_rows").begin_array();
    for (std::size_t row = 0; row < mpi.rows.size(); ++row) {
        if (mpi.rows[row].estimated) json.value(row);
    }
    json.end_array().key("channels").begin_array();
    for (const MpiChannel& channel : mpi.channels) {
        json.line()
            .begin_array()
            .value(channel.id)
            .value(channel.members)
            .value(channel.calls)
            .value(channel.overlapped)
            .begin_array();
        for (const MpiChannel::Kept& kept : channel.kept)
            json.begin_array().value(kept.number).value(kept.duration_ns).end_array();
        json.end_array().end_array();
    }
    json.end_array().line().key("open_calls").begin_array();
    for (const OpenMpiCall& call : mpi.open_calls)
        json.begin_array().value(call.function).value(call.caller).value(call.context).value(call.time_s).end_array();
    json.end_array().end_object();
}

}  // namespace likwid_auto::profile
