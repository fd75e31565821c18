// RecordReader's part for MPI calls.
#include <algorithm>

#include "tools/collector/input/record_reader.h"

namespace likwid_auto::collector {

bool RecordReader::add_mpi_row() {
    const core::MpiRowKey key = reinterpret_cast<const core::MpiRow*>(view_ + next_offset_)->key;
    const bool sound = key.construct - 1 < copy_.constructs.size() && key.channel <= copy_.mpi.channels.size() &&
                       key.function < core::mpi_functions.size() && key.caller <= core::MpiCaller::team_member;
    if (sound) copy_.mpi.rows.push_back({.key = key, .offset = next_offset_});
    return sound;
}

void RecordReader::update_mpi_rows() {
    MpiCopy& mpi = copy_.mpi;
    const std::uint64_t lifetime = age_of(info_.anchor.ticks);
    const std::uint64_t size = header_->mpi.size.get();
    const std::uint64_t rank = header_->mpi.rank.get();
    if (rank < size && size <= INT32_MAX) {
        mpi.rank = static_cast<std::uint32_t>(rank);
        mpi.size = static_cast<std::uint32_t>(size);
    }
    mpi.team_ticks = std::min(header_->mpi.team_ticks.load(), lifetime);
    const std::uint64_t bound = largest_total();
    for (MpiRowCopy& copy : mpi.rows) {
        const auto& row = *reinterpret_cast<const core::MpiRow*>(view_ + copy.offset);
        // The open call comes last. If it ends meanwhile, it is then missed this once, and not counted twice.
        MpiRowCopy now{copy.key,        row.calls.get(),     row.time.get(),
                       row.bytes.get(), row.sure_wait.get(), age_of(row.open_since.get()),
                       copy.offset};
        if (row.key.construct != copy.key.construct || std::max(now.calls, now.time) > bound) {
            copy_.damaged = true;
            continue;
        }
        copy_.changes += now.calls;
        now.key.known = std::min(row.key.known, core::Bytes::unknown);
        now.key.is_estimate = row.key.is_estimate;
        now.sure_wait = std::min(now.sure_wait, now.time);
        now.calls += now.open_for != 0 ? 1 : 0;
        now.time += now.open_for;
        copy = now;
    }
}

void RecordReader::update_mpi_channels() {
    const std::uint64_t bound = largest_total();
    for (MpiChannelCopy& copy : copy_.mpi.channels) {
        const auto& channel = *reinterpret_cast<const core::MpiChannel*>(view_ + copy.offset);
        copy.calls = channel.calls.get();
        copy.overlapped = channel.overlapped != 0;
        copy.kept.resize(std::min<std::uint64_t>(copy.calls, channel.kept.size()));
        for (std::size_t i = 0; i < copy.kept.size(); ++i) {
            const std::uint64_t number = channel.kept[i].number.get();
            const std::uint64_t duration = channel.kept[i].duration.get();
            const std::uint64_t end = core::elapsed(info_.anchor.ticks, channel.kept[i].end.get());
            const bool is_whole = channel.kept[i].number.get() == number && duration <= bound;
            copy.kept[i] = is_whole ? MpiChannelCopy::Kept{number, duration, end} : MpiChannelCopy::Kept{};
        }
    }
}

}  // namespace likwid_auto::collector
