// Reads the profile's "mpi".
#include "profile/json_input.h"

namespace likwid_auto::profile::input {

void load(const Json& json, MpiRow& row) {
    std::uint8_t known = 0;
    load_columns(json, 0, row.function, row.caller, row.file, row.line, row.calls, row.time_s, row.bytes, known,
                 row.least_wait_s, row.most_wait_s, row.channel);
    require(row.least_wait_s <= row.most_wait_s && row.most_wait_s <= row.time_s, "its waits do not fit its time");
    row.bytes_known = std::min(static_cast<core::Bytes>(known), core::Bytes::unknown);
}

void load(const Json& json, MpiChannel::Kept& kept) { load_columns(json, 0, kept.number, kept.duration_ns); }

void load(const Json& json, MpiChannel& channel) {
    load_columns(json, 0, channel.id, channel.members, channel.calls, channel.overlapped, channel.kept);
}

void load(const Json& json, OpenMpiCall& call) {
    load_columns(json, 0, call.function, call.caller, call.context, call.time_s);
}

void load(const Json& json, Mpi& mpi) {
    const Fields fields(json);
    fields.need("rank", mpi.rank).need("size", mpi.size).need("main_thread_s", mpi.main_thread_s);
    fields.need("paused", mpi.was_paused).need("other_threads_s", mpi.other_threads_s).need("teams_s", mpi.teams_s);
    fields.need("rows", mpi.rows).need("channels", mpi.channels).need("open_calls", mpi.open_calls);
    require(mpi.rank >= 0 && mpi.size >= 0 && mpi.rank < std::max(mpi.size, 1), "the rank is not in the world");
    for (const MpiRow& row : mpi.rows)
        require(row.channel <= mpi.channels.size(), "a row names a channel that is not there");
    std::vector<std::size_t> estimated_rows;
    fields.maybe("estimated_rows", estimated_rows);
    for (const std::size_t row : estimated_rows) {
        require(row < mpi.rows.size(), "an estimate names a row that is not there");
        mpi.rows[row].estimated = true;
    }
}

}  // namespace likwid_auto::profile::input
