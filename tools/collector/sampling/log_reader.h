// The collector's end of the threads' logs: see core/record/thread_log.h. Nothing read here is trusted.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tools/collector/input/entry_scanner.h"

namespace likwid_auto::collector {

struct FoundState {
    std::uint64_t entry = 0;
    core::LoggedState state;
};

/// Empty if the log does not reach back to that time.
[[nodiscard]] std::optional<FoundState> state_at(const core::ThreadLog& log, std::uint64_t ticks);

/// The first entry from `first` to `last` that ends a stretch or gap. Its state is all zeros if the log has moved on
/// too far to tell which.
[[nodiscard]] std::optional<FoundState> first_end(const core::ThreadLog& log, std::uint64_t first, std::uint64_t last);

struct EarlySamples {
    core::EarlySamplesEntry entry;
    std::string records;
};

/// The entries of the record that sampling needs.
class LogFinder {
public:
    explicit LogFinder(int record_fd) : entries_(record_fd) {}

    /// Reads the entries up to that offset. Earlier results of log() may become invalid.
    void update(std::size_t used_bytes);

    [[nodiscard]] std::size_t log_count() const { return log_offsets_.size(); }
    [[nodiscard]] const core::ThreadLog& log(std::size_t index) const {
        return entries_.at<core::ThreadLog>(log_offsets_[index]);
    }
    /// Whether the context is `outer` or lies below it.
    [[nodiscard]] bool is_inside(std::uint32_t context, std::uint32_t outer) const;
    /// All of them at once, or none yet. They come before the first log.
    [[nodiscard]] std::vector<EarlySamples> take_early_samples() {
        return log_offsets_.empty() ? std::vector<EarlySamples>() : std::exchange(early_, {});
    }

private:
    EntryScanner entries_;
    std::vector<std::size_t> log_offsets_;
    std::vector<std::uint32_t> parents_{0};  // By context.
    std::vector<EarlySamples> early_;
};

}  // namespace likwid_auto::collector
