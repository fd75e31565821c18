#include "tools/collector/sampling/log_reader.h"

#include <sys/mman.h>
#include <sys/stat.h>

#include <bit>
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

LogFinder::~LogFinder() {
    if (view_ != nullptr) munmap(view_, view_bytes_);
}

void LogFinder::update(std::size_t used_bytes) {
    if (used_bytes > view_bytes_) {
        struct stat status {};
        if (fstat(fd_, &status) != 0 || used_bytes > static_cast<std::size_t>(status.st_size)) return;
        const std::size_t bytes = std::min(std::bit_ceil(used_bytes), static_cast<std::size_t>(status.st_size));
        void* mapping = mmap(nullptr, bytes, PROT_READ, MAP_SHARED, fd_, 0);
        if (mapping == MAP_FAILED) return;
        if (view_ != nullptr) munmap(view_, view_bytes_);
        view_ = static_cast<char*>(mapping);
        view_bytes_ = bytes;
    }
    for (core::EntryHeader header; (header = core::entry_at(view_, next_offset_, used_bytes)).bytes != 0;) {
        const char* start = view_ + next_offset_;
        if (header.type == core::EntryType::context) {
            const std::uint32_t parent = reinterpret_cast<const core::ContextEntry*>(start)->parent;
            parents_.push_back(parent < parents_.size() ? parent : 0);
        } else if (header.type == core::EntryType::thread_log && log_offsets_.size() < ThreadLog::most_logs) {
            log_offsets_.push_back(next_offset_);
        } else if (header.type == core::EntryType::early_samples) {
            const auto& entry = *reinterpret_cast<const core::EarlySamplesEntry*>(start);
            early_.push_back({entry, std::string(core::text_after(entry, header.bytes))});
        }
        next_offset_ += header.bytes;
    }
}

bool LogFinder::is_inside(std::uint32_t context, std::uint32_t outer) const {
    while (context > outer && context < parents_.size()) context = parents_[context];
    return context == outer;
}

}  // namespace likwid_auto::collector
