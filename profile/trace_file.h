// The trace file, which docs/formats.md describes: a line of text, and then blocks of one thread's events. It is only
// ever appended to, so a file that a kill has cut short is good up to its last whole block.
#pragma once

#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "core/record/trace_ring.h"

namespace likwid_auto::profile {

struct TraceBlock {
    static constexpr std::size_t most_events = 4096;
    // What append_block() takes at most, for the block itself and for each event.
    static constexpr std::size_t most_head_bytes = 32;
    static constexpr std::size_t most_event_bytes = 20;

    std::uint32_t track = 0;  // Below TraceRing::most_rings.
    core::TraceOwner owner;
    std::uint64_t dropped = 0;             // The events of this track that are missing before these.
    std::vector<core::TraceEvent> events;  // In the order of their ticks.

    bool operator==(const TraceBlock&) const = default;
};

/// FILE.trace for FILE.json.
[[nodiscard]] std::filesystem::path trace_path(std::filesystem::path profile_path);
[[nodiscard]] std::string trace_header(std::string_view token);
/// Whether a file that begins with this text is a trace, of any version.
[[nodiscard]] bool starts_like_trace(std::string_view head);
[[nodiscard]] bool is_trace_of(const std::filesystem::path& path, std::string_view token);
void append_block(std::string& bytes, const TraceBlock& block);

/// Holds one block at a time. Throws InputError.
class TraceReader {
public:
    /// The file must have this token, which is its profile's.
    TraceReader(const std::filesystem::path& path, std::string_view token);

    /// False at the end.
    [[nodiscard]] bool next(TraceBlock& block);

private:
    std::filesystem::path path_;
    std::ifstream file_;
    std::string bytes_;
};

}  // namespace likwid_auto::profile
