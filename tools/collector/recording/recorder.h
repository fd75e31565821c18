// Follows the application over time: its history, and its trace if that is wanted. Like the sampler, it has a thread of
// its own, since naming code or writing files can hold up the collector's for seconds.
#pragma once

#include <mutex>
#include <thread>

#include "tools/collector/input/record_reader.h"
#include "tools/collector/recording/history_log.h"
#include "tools/collector/recording/trace_keeper.h"

namespace likwid_auto::collector {

struct Recording {
    std::vector<HistoryReading> history;
    std::optional<std::uint64_t> peak_bytes;
    std::optional<TraceTotals> trace;
};

class Recorder {
public:
    /// Without `trace_limit_bytes` it keeps no trace.
    Recorder(const RecordReader& record, std::string_view token, std::optional<std::size_t> trace_limit_bytes);
    ~Recorder();

    /// All up to now. `is_end` says that the program has ended, or is about to.
    [[nodiscard]] Recording recording(bool is_end);
    /// See TraceKeeper::write_to().
    void write_trace_to(int fd);
    /// From then on it uses no descriptor. Its thread stays, since a seccomp filter may kill for ending one.
    void stop();

private:
    void run();
    bool beat();
    void find_entries();
    [[nodiscard]] std::uint64_t age_ns() const { return core::elapsed(info_.start_ns, core::clock_ns()); }
    [[nodiscard]] std::optional<HistoryReading> read_history();
    [[nodiscard]] std::optional<std::uint64_t> read_memory();

    const core::ProcessInfo& info_;
    core::Header& header_;
    int record_fd_;

    std::mutex mutex_;  // Guards all that follows.
    bool stopped_ = false;
    bool is_destroyed_ = false;
    std::uint32_t beats_left_ = 0;
    EntryScanner entries_;
    std::vector<std::size_t> clock_offsets_;
    HistoryLog history_;
    std::optional<std::uint64_t> peak_bytes_;
    std::optional<TraceKeeper> trace_;
    std::thread thread_;
};

}  // namespace likwid_auto::collector
