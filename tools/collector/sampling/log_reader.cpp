#include "tools/collector/sampling/log_reader.h"

#include <numeric>

namespace likwid_auto::collector {
namespace {

using core::ThreadLog;

/// The writer may be filling the place of the one before it.
std::uint64_t oldest_entry(const ThreadLog& log) {
    return std::max<std::uint64_t>(1, core::elapsed(ThreadLog::capacity - 2, log.newest));
}

}  // namespace

std::optional<FoundState> state_at(const ThreadLog& log, std::uint64_t ticks) {
    const std::uint64_t newest = log.newest;
    std::uint64_t after = oldest_entry(log);
    for (std::uint64_t end = newest + 1; after < end;) {
        const std::uint64_t middle = std::midpoint(after, end);
        if (log[middle].ticks <= ticks)
            after = middle + 1;
        else
            end = middle;
    }
    const FoundState found{after - 1, {log[after - 1].state}};
    const bool is_sound = found.entry >= oldest_entry(log) && found.state.activity() < core::Activity::count;
    return is_sound ? std::optional(found) : std::nullopt;
}

std::optional<FoundState> first_end(const ThreadLog& log, std::uint64_t first, std::uint64_t last) {
    last = std::min<std::uint64_t>(last, log.last_ended);
    for (std::uint64_t entry = first; entry <= last; ++entry) {
        const core::LoggedState state{log[entry].state.load(std::memory_order_relaxed)};
        if (state.ended() == 0 && entry - first < ThreadLog::capacity) continue;
        return FoundState{entry, first >= oldest_entry(log) ? state : core::LoggedState{}};
    }
    return std::nullopt;
}

void LogFinder::update(std::size_t used_bytes) {
    entries_.scan(used_bytes, [&](core::EntryHeader header, std::size_t offset) {
        if (header.type == core::EntryType::context) {
            const std::uint32_t parent = entries_.at<core::ContextEntry>(offset).parent;
            parents_.push_back(parent < parents_.size() ? parent : 0);
        } else if (header.type == core::EntryType::thread_log && log_offsets_.size() < ThreadLog::most_logs) {
            log_offsets_.push_back(offset);
        } else if (header.type == core::EntryType::early_samples) {
            const auto& entry = entries_.at<core::EarlySamplesEntry>(offset);
            early_.push_back({entry, std::string(core::text_after(entry, header.bytes))});
        }
    });
}

bool LogFinder::is_inside(std::uint32_t context, std::uint32_t outer) const {
    while (context > outer && context < parents_.size()) context = parents_[context];
    return context == outer;
}

}  // namespace likwid_auto::collector
