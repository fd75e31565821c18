// Moves the threads' traces from their rings into a file, up to a limit, and counts every event that it cannot keep.
// Nothing read from a ring is trusted.
#pragma once

#include "profile/trace_file.h"
#include "tools/collector/input/entry_scanner.h"

namespace likwid_auto::collector {

struct TraceTotals {
    std::uint64_t events = 0;
    std::uint64_t dropped = 0;
    std::vector<std::string> notes;  // Why events were dropped.
};

class TraceKeeper {
public:
    /// The file's ticks count from `first_tick`.
    TraceKeeper(const EntryScanner& entries, std::uint64_t first_tick, std::string_view token, std::size_t limit_bytes);
    ~TraceKeeper();
    TraceKeeper(const TraceKeeper&) = delete;
    TraceKeeper& operator=(const TraceKeeper&) = delete;

    void add_ring(core::EntryHeader header, std::size_t offset);
    /// Takes the descriptor, or -errno if no file could be made. Until then, the events wait in memory.
    void write_to(int fd);

    /// Keeps what is new. It stops short of the limit, to leave room for the end.
    void drain(std::uint64_t now);
    /// The same when the program ends. A trace at its limit then gets each thread's last events too.
    void drain_at_end(std::uint64_t now);
    [[nodiscard]] TraceTotals totals(std::uint64_t now) const;

private:
    struct Track {
        std::size_t offset = 0;
        core::TraceOwner owner;
        std::uint64_t capacity = 0;
        std::uint64_t next = 0;     // The first event that is neither kept nor dropped.
        std::uint64_t skipped = 0;  // Dropped since the last block.
        std::uint64_t last_ticks = 0;
    };

    [[nodiscard]] std::uint64_t written(const Track& track, std::uint64_t now) const;
    /// Makes one block of the next events before `end`, unless they are overwritten meanwhile.
    void take_block(std::size_t index, std::uint64_t end, std::uint64_t now);
    void skip_to(Track& track, std::uint64_t event);
    void flush();

    const EntryScanner& entries_;
    std::uint64_t first_tick_;
    std::size_t limit_bytes_;
    std::vector<Track> tracks_;
    profile::TraceBlock block_;
    std::string pending_;
    std::uint64_t pending_events_ = 0;
    std::size_t file_bytes_ = 0;
    int fd_ = -1;
    int error_ = 0;
    bool is_full_ = false;
    std::uint64_t kept_ = 0;
    std::uint64_t overwritten_ = 0;
};

}  // namespace likwid_auto::collector
