// The record's entries for constructs: see core/model/construct_kinds.h.
#pragma once

#include <array>

#include "core/base/tally.h"
#include "core/model/construct_kinds.h"
#include "core/record/row.h"

namespace likwid_auto::core {

/// A place in the code, given as its address in the module's file, which does not depend on where that was loaded.
struct CodeAddress {
    std::uint32_t module = 0;  // 0: unknown.
    std::uint64_t offset = 0;
};

/// What a construct's first address is.
enum class Anchor : std::uint8_t {
    start,     // The return address of the call that begins it.
    end,       // The return address of the barrier that ends it.
    function,  // The entry of a task's function.
    none,      // It has no address: it is a gap, or the region's end tells it from others.
};

inline constexpr std::size_t max_construct_frames = 6;

/// A construct in one context. It is followed by the source location that Clang gave it.
struct ConstructEntry {
    EntryHeader header;
    std::uint32_t text_bytes = 0;
    std::uint32_t context = 0;  // For a gap: the region after it.
    std::uint32_t after = 0;    // For a gap: the region before it, or 0 for the start.
    ConstructKind kind{};
    Schedule schedule{};
    Anchor anchor{};
    std::uint8_t ends_region = 0;  // The stretch ends in the closing barrier. Only thread 0 has a row, with no times.
    std::array<CodeAddress, max_construct_frames> frames{};  // Innermost first.
};

/// One thread's part of a construct, in ticks. Unlike a Row it has one copy, since a lock's hook cannot afford two. So
/// a reader may see a call without its time.
struct ConstructRow {
    EntryHeader header{};
    std::uint32_t construct = 0;
    std::uint32_t thread = 0;  // This and the next are 0 but for a stretch.
    std::uint32_t team_size = 0;
    std::atomic<std::uint8_t> is_estimate{0};  // 1 if only a share of its calls is timed.
    Tally calls{};
    Tally time{};
    Tally wait{};    // In a gap: the time in MPI calls.
    Tally excess{};  // Thread 0 only: by how much the busiest thread of each pass was busy for longer than this one.
    Tally waiting_since{};  // 0, or when a pthread wait that is under way began.
};
static_assert(sizeof(ConstructRow) == entry_alignment);

}  // namespace likwid_auto::core
