// Records with chosen numbers, written as the application writes them and read as the collector reads them.
#pragma once

#include <memory>
#include <span>

#include "core/record/record_writer.h"
#include "tools/collector/builder/region_builder.h"

namespace likwid_auto::test {

/// A tick lasts a second here, so that every time in a region is a whole number or a simple fraction.
inline constexpr collector::RunFacts finished_run{.seconds_per_tick = 1, .wall_s = 1000, .exited = true};

/// What one thread did in a region, in ticks. `span` is described in core's ThreadTotals.
struct Spent {
    std::uint64_t calls = 1;
    std::uint64_t work = 0;
    std::uint64_t barrier = 0;
    std::uint64_t lock = 0;
    std::uint64_t span = 0;
    std::uint64_t last_span = 0;

    [[nodiscard]] core::ThreadTotals totals() const;
};

/// Group 0 has the events task-clock, a thread counter and a socket-wide event. That event has two counters on socket 0
/// and one on socket 1, and each count is 64 bytes. Group 1 has only task-clock.
/// Context 1 is the program. The clock stands at `now_ns`, and the process started at `start_ns`.
class MadeRecord {
public:
    static constexpr std::uint64_t start_ns = 1000;
    static constexpr std::uint64_t now_ns = 2000;

    MadeRecord();
    ~MadeRecord();
    MadeRecord(const MadeRecord&) = delete;
    MadeRecord& operator=(const MadeRecord&) = delete;

    /// Adds a site and one context for it, and returns the context's number.
    std::uint32_t region(core::RegionKind kind, core::ContextEntry context = {});
    /// In these, the key's `counter_count` is filled in.
    core::ThreadRow& thread(core::RowKey key, const core::ThreadTotals& totals, core::CounterTotals counter = {});
    core::LaunchRow& launches(core::RowKey key, const core::LaunchTotals& totals);
    void sockets(std::uint32_t context, const core::LaunchTotals& read,
                 const std::array<core::CounterTotals, 3>& counts);

    /// The entries as the application sees them, for scribbling on.
    [[nodiscard]] std::span<char> entries();
    [[nodiscard]] int descriptor() const { return fd_; }
    /// Reads what is new, with the one reader that lives as long as the record.
    const collector::RecordCopy& read();
    /// The region of a context and group. Throws if there is none.
    [[nodiscard]] profile::Region built(std::uint32_t context, std::size_t group = 0,
                                        const collector::RunFacts& run = finished_run);

    std::unique_ptr<core::Plan> plan = std::make_unique<core::Plan>();
    core::RecordWriter writer;

private:
    int fd_;
    std::unique_ptr<collector::RecordReader> reader_;
};

/// Overwrites parts of a record that has every type of entry, as a crashing program might, and makes both files from
/// it. `scribbles` is a list of: two bytes of offset, one byte of length, and up to 8 bytes to write there. Throws if
/// the collector would write a file that the report refuses. Returns whether it noticed the damage.
bool survive_scribbles(std::string_view scribbles);

}  // namespace likwid_auto::test
