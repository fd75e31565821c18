#include "tools/collector/recording/trace_keeper.h"

#include <unistd.h>

#include <bit>
#include <system_error>

#include "support/text.h"

namespace likwid_auto::collector {

using core::TraceRing;
using profile::TraceBlock;

TraceKeeper::TraceKeeper(const EntryScanner& entries, std::uint64_t first_tick, std::string_view token,
                         std::size_t limit_bytes)
    : entries_(entries), first_tick_(first_tick), limit_bytes_(limit_bytes), pending_(profile::trace_header(token)) {}

TraceKeeper::~TraceKeeper() {
    if (fd_ >= 0) close(fd_);
}

void TraceKeeper::add_ring(core::EntryHeader header, std::size_t offset) {
    if (tracks_.size() == TraceRing::most_rings) return;
    const std::uint64_t capacity = std::bit_floor((header.bytes - sizeof(TraceRing)) / sizeof(core::LogEntry));
    tracks_.push_back({offset, entries_.at<TraceRing>(offset).owner, capacity});
}

void TraceKeeper::write_to(int fd) {
    (fd < 0 ? error_ : fd_) = std::abs(fd);
    flush();
}

/// No event takes less than a nanosecond, or than a tick of a slow counter by much.
std::uint64_t TraceKeeper::written(const Track& track, std::uint64_t now) const {
    constexpr std::uint64_t most_per_tick = 16;
    const std::uint64_t count = entries_.at<TraceRing>(track.offset).written.load(std::memory_order_acquire);
    return count >= track.next && count / most_per_tick <= core::elapsed(first_tick_, now) ? count : track.next;
}

void TraceKeeper::skip_to(Track& track, std::uint64_t event) {
    track.skipped += core::elapsed(track.next, event);
    track.next = std::max(track.next, event);
}

void TraceKeeper::take_block(std::size_t index, std::uint64_t end, std::uint64_t now) {
    Track& track = tracks_[index];
    const core::LogEntry* ring = entries_.at<TraceRing>(track.offset).entries();
    block_.events.resize(std::min<std::uint64_t>(end - track.next, TraceBlock::most_events));
    std::uint64_t number = track.next;
    std::uint64_t ticks = track.last_ticks;
    const std::uint64_t latest = std::max(ticks, core::elapsed(first_tick_, core::ticks()));
    for (core::TraceEvent& event : block_.events) {
        const core::LogEntry& entry = ring[number++ & (track.capacity - 1)];
        ticks = std::clamp(core::elapsed(first_tick_, entry.ticks.load(std::memory_order_acquire)), ticks, latest);
        event = core::TraceEvent::unpacked(ticks, entry.state.load(std::memory_order_acquire));
        if (event.kind >= core::TraceKind::count || event.activity >= core::Activity::count) event = {ticks};
    }
    if (const std::uint64_t count = written(track, now); count - track.next >= track.capacity) {
        // It goes on well ahead of the writer, or else it would lose the next block too.
        overwritten_ += count - track.capacity / 2 - track.next;
        return skip_to(track, count - track.capacity / 2);
    }
    block_.track = static_cast<std::uint32_t>(index);
    block_.owner = track.owner;
    block_.dropped = std::exchange(track.skipped, 0);
    profile::append_block(pending_, block_);
    pending_events_ += block_.events.size();
    track.next = number;
    track.last_ticks = ticks;
}

void TraceKeeper::flush() {
    std::string_view rest = pending_;
    while (fd_ >= 0 && error_ == 0 && !rest.empty()) {
        const ssize_t count = write(fd_, rest.data(), rest.size());
        if (count <= 0) error_ = count < 0 ? errno : ENOSPC;
        if (count > 0) rest.remove_prefix(static_cast<std::size_t>(count));
    }
    if (fd_ < 0 && error_ == 0) return;
    if (error_ == 0) {
        file_bytes_ += pending_.size();
        kept_ += pending_events_;
    } else if (fd_ >= 0 && !pending_.empty()) {
        std::ignore = ftruncate(fd_, static_cast<off_t>(file_bytes_));  // So that it has just the events that we count.
    }
    pending_.clear();
    pending_events_ = 0;
}

void TraceKeeper::drain(std::uint64_t now) {
    constexpr std::size_t flush_bytes = std::size_t{256} << 10;
    std::vector<std::uint64_t> ends;
    ends.reserve(tracks_.size());
    for (const Track& track : tracks_) ends.push_back(written(track, now));
    // The tracks take turns, so that at the limit they all end at about the same time.
    for (bool any = true; any;) {
        any = false;
        for (std::size_t i = 0; i < tracks_.size() && error_ == 0; ++i) {
            is_full_ = is_full_ || file_bytes_ + pending_.size() >= limit_bytes_ / 8 * 7;
            if (is_full_ || tracks_[i].next >= ends[i]) continue;
            take_block(i, ends[i], now);
            if (pending_.size() >= flush_bytes) flush();
            any = true;
        }
    }
    flush();
}

void TraceKeeper::drain_at_end(std::uint64_t now) {
    drain(now);
    if (!is_full_ || error_ != 0) return;
    const std::size_t room = core::elapsed(file_bytes_ + pending_.size(), limit_bytes_) / tracks_.size();
    const std::size_t event_bytes = TraceBlock::most_event_bytes + 1;  // With its share of a block's head.
    for (std::size_t i = 0; i < tracks_.size(); ++i) {
        Track& track = tracks_[i];
        const std::uint64_t end = written(track, now);
        const std::uint64_t count = core::elapsed(TraceBlock::most_head_bytes, room) / event_bytes;
        skip_to(track, core::elapsed(std::min(count, track.capacity / 2), end));
        while (track.next < end) take_block(i, end, now);
        flush();
    }
}

TraceTotals TraceKeeper::totals(std::uint64_t now) const {
    TraceTotals totals{kept_ + pending_events_, 0, {}};
    const bool has_stopped = is_full_ || error_ != 0;
    for (const Track& track : tracks_) totals.dropped += has_stopped ? written(track, now) : track.next;
    totals.dropped -= totals.events;
    const auto note = [&](std::uint64_t count, const std::string& cause) {
        if (count != 0)
            totals.notes.push_back(fmt::format("the trace lacks {}, since {}", counted_noun(count, "event"), cause));
    };
    note(overwritten_, "they came faster than the collector could store them; leave it a free CPU");
    note(core::elapsed(overwritten_, totals.dropped),
         error_ != 0
             ? "its file could not be written: " + std::generic_category().message(error_)
             : fmt::format("it reached its limit of {} MiB; LIKWID_AUTO_TRACE_LIMIT raises that", limit_bytes_ >> 20));
    return totals;
}

}  // namespace likwid_auto::collector
