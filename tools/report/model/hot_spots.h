// A run's samples, merged over its processes, and the functions and lines that they fall in.
#pragma once

#include <map>

#include "profile/samples.h"

namespace likwid_auto::report {

using profile::Frame;
using profile::Weight;

[[nodiscard]] inline bool has_symbol(const Frame& frame) {
    return !frame.module.empty() && !frame.function.starts_with(frame.module + "+0x");
}

/// A region under a chain of enclosing ones. Paths are numbered from 1, and 0 is outside all regions.
struct RegionPath {
    std::uint32_t outer = 0;
    std::size_t region = 0;

    auto operator<=>(const RegionPath&) const =
        default;  // NOLINT(modernize-use-nullptr): clang-tidy 14 sees a 0 in it.
};

/// What a stack means to a reader. The numbers are indices into MergedSamples::frames.
struct StackSummary {
    std::uint32_t function = 0;  // The last one that is not inlined. That frame has no line.
    /// The last line of the program's own source, or else the last frame if that has a line.
    std::optional<std::uint32_t> line{};
    bool line_is_call = false;  // That line is in a caller of the function.
    /// For a function of a library such as libm, or one without a symbol: the last of the program's own that has one.
    std::optional<std::uint32_t> caller{};
    bool truncated = false;
};

struct MergedRow {
    std::uint32_t path = 0;
    std::uint32_t stack = 0;  // From 1, or 0 for a wait.
    std::uint32_t loop = 0;   // From 1, or 0.
    bool serial = false;
    Weight weight;
};

struct MergedSamples {
    std::vector<Frame> frames;
    std::vector<profile::Stack> stacks;
    std::vector<StackSummary> summaries;  // One for each stack.
    std::vector<profile::Loop> loops;
    std::vector<RegionPath> paths;
    std::vector<MergedRow> rows;
    Weight unplaced;
    /// The processes that have samples in a scalar loop, by the loop's function and number.
    std::map<std::pair<std::uint32_t, std::uint32_t>, std::vector<std::size_t>> in_scalar_loops;
};

/// Whether so few samples back it that it should not be shown. Time without any sample was measured.
[[nodiscard]] inline bool is_too_rare(const Weight& weight) { return weight.samples == 1 || weight.samples == 2; }

struct HotLine {
    std::uint32_t frame = 0;
    bool is_call = false;
    Weight weight;
};

struct HotLoop {
    std::uint32_t loop = 0;  // From 1.
    Weight weight;
    std::vector<HotLine> lines;         // The largest first.
    std::optional<std::size_t> region;  // See HotSpot.
};

/// A function's own samples, with those of what is inlined in it.
struct HotSpot {
    std::uint32_t function = 0;
    Weight weight;
    // These two have the largest first.
    std::vector<HotLine> lines;
    std::vector<HotLoop> loops;
    std::optional<std::uint32_t> caller;  // The one with most samples.
    std::optional<std::size_t> region;    // The innermost one with most samples; empty if most are outside all.
    bool mostly_serial = false;
};

/// Some part of a run.
struct HotSpots {
    /// With so few samples, a share of a half is known to within about a fifth. Fewer give no claim.
    static constexpr std::uint64_t least_samples = 20;

    Weight work;
    Weight waiting;              // CPU time in waits: spinning, mostly.
    std::vector<HotSpot> spots;  // The largest first. Empty if there are too few samples.

    [[nodiscard]] double share(const Weight& part) const { return part.seconds / work.seconds; }
};

/// A function in which one member of a team worked.
struct MemberFunction {
    int thread = 0;
    std::uint32_t function = 0;
    Weight weight;
};

}  // namespace likwid_auto::report
