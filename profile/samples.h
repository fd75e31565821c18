// The stored samples: where in the code a process spent its CPU time. All figures are estimates.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/model/activities.h"

namespace likwid_auto::profile {

/// Some samples, and the CPU time that they stand for. The rate changes during a run, so shares go by the time.
struct Weight {
    std::uint64_t samples = 0;
    double seconds = 0;

    void add(const Weight& more) {
        samples += more.samples;
        seconds += more.seconds;
    }
};

/// A line in a function.
struct Frame {
    std::string function;  // Without a symbol: "libz.so.1+0x7a40", with the offset at which the function begins.
    std::string module{};  // Empty for the labels below, which stand for no one function.
    std::string file{};
    int line = 0;
    bool inlined = false;  // Into the frame before it.

    auto operator<=>(const Frame&) const = default;  // NOLINT(modernize-use-nullptr): clang-tidy 14 sees a 0 in it.
};

namespace label {
inline constexpr std::string_view truncated = "[truncated]";  // In the place of the callers that are not known.
inline constexpr std::string_view system = "[system time]";
inline constexpr std::string_view runtime = "[OpenMP runtime]";
inline constexpr std::string_view profiler = "[likwid-auto]";
inline constexpr std::string_view generated = "[generated code]";
inline constexpr std::string_view other = "[other]";  // Rare functions, for which the profile has no room.
/// The CPU time of threads that their samples do not cover. It is measured, and has no samples.
inline constexpr std::string_view unsampled = "[not sampled]";
inline constexpr std::string_view waiting = "[waiting]";
}  // namespace label

/// A stack is its innermost frame and the stack of its caller. Stacks are numbered from 1, and 0 is the empty one.
struct Stack {
    std::uint32_t caller = 0;
    std::uint32_t frame = 0;

    auto operator<=>(const Stack&) const = default;  // NOLINT(modernize-use-nullptr)
};

/// The floating-point arithmetic in a loop of machine code.
struct Loop {
    std::uint64_t offset = 0;  // Of its first instruction in its module.
    int vector_bits = 0;       // The width that does most of it: 64 for scalar, and 0 if it has none.
    bool mixed = false;        // It has both vector and scalar arithmetic.
    bool fma = false;
    /// It walks through arrays, calls nothing, and keeps no floating-point value from one iteration to the next, other
    /// than a sum.
    bool elementwise = false;
    bool sums = false;
    std::string compiler{};  // "gcc", "clang", "intel" or "nvhpc"; empty if unknown.

    auto operator<=>(const Loop&) const = default;  // NOLINT(modernize-use-nullptr)
};

/// The samples of one stack in one context, over all threads.
struct SampleRow {
    std::optional<int> context;  // Empty outside all regions.
    core::Activity activity{};   // A wait has no stack.
    std::uint32_t stack = 0;
    std::uint32_t loop = 0;  // From 1, or 0 outside loops.
    bool serial = false;     // No other thread was working.
    std::uint32_t gap = 0;   // From 1 in Profile::gaps, or 0.
    Weight weight;
};

/// A function in which one member of a team worked, in the region or in a marker inside it.
struct MemberSamples {
    int context = 0;
    int thread = 0;
    std::uint32_t frame = 0;  // It has no line.
    Weight weight;
};

struct Samples {
    static constexpr std::size_t deepest_stack = 4096;

    std::vector<Frame> frames;
    std::vector<Stack> stacks;  // A caller comes before its callees.
    std::vector<Loop> loops;
    std::vector<SampleRow> rows;
    std::vector<MemberSamples> members;
    Weight unplaced;  // Their threads' logs no longer told what they were doing. They are in no row.
};

enum class ModuleRole : std::uint8_t {
    program,  // All that is none of the others.
    c_library,
    library,  // A compiler's library, BLAS or the like. Users look for the line that calls it.
    openmp_runtime,
    profiler,
};

/// It goes by the name of the module's file.
[[nodiscard]] ModuleRole role_of(std::string_view module);

/// Whether a source file is a header of the compiler's or the system's, and so not where a user looks for a cause.
[[nodiscard]] bool is_system_header(std::string_view file);

/// Whether it is a line of the program's own source.
[[nodiscard]] inline bool is_own_line(const Frame& frame) {
    return frame.line > 0 && !is_system_header(frame.file) && role_of(frame.module) == ModuleRole::program;
}

}  // namespace likwid_auto::profile
