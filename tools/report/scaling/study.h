// A scaling study: the same program on several numbers of threads or ranks. docs/scaling.md has the formulas.
#pragma once

#include "tools/report/model/model.h"

namespace likwid_auto::report {

/// What a region's time, and so its loss against ideal scaling, is divided into.
enum class Cause : std::uint8_t { serial, imbalance, lock, blocked, runtime, mpi, work, profiler, count };

using PerCause = core::EnumArray<Cause, double>;

struct CauseInfo {
    Cause id;
    std::string_view key;     // In JSON, and of its colour in page.css.
    std::string_view phrase;  // As in "0.3 s to serial code".
    std::string_view name;    // Of its column.
};

inline constexpr core::EnumArray<Cause, CauseInfo> causes{{{
    {Cause::serial, "serial_s", "serial code", "Serial"},
    {Cause::imbalance, "imbalance_s", "imbalance", "Imbalance"},
    {Cause::lock, "lock_s", "lock waits", "Locks"},
    {Cause::blocked, "blocked_s", "waits for other threads", "Blocked"},
    {Cause::runtime, "runtime_s", "the OpenMP runtime", "Runtime"},
    {Cause::mpi, "mpi_s", "MPI", "MPI"},
    {Cause::work, "work_s", "slower work", "Slower work"},
    {Cause::profiler, "profiler_s", "likwid-auto's start-up", "Profiler"},
}}};
static_assert(is_complete(causes), "each Cause needs a whole row in `causes`");

/// The runs with one number of ranks and threads.
struct Scale {
    int ranks = 1;
    int threads = 1;  // In each rank.
    std::size_t repeats = 0;
    bool noisy = false;
    bool lacks_cpus = false;    // It had more threads than CPUs.
    bool shares_cores = false;  // It had more threads than cores.

    [[nodiscard]] int size() const { return ranks * threads; }
};

/// A row's times in one run.
struct Timing {
    double wall_s = 0;
    std::optional<PerCause> parts_s{};  // They add up to it. Empty where waits cannot be told from work.
    bool is_off_cpu = false;            // Its threads spent much of their work asleep or preempted.
};

/// A row at one scale, against the smallest scale.
struct Point {
    double wall_s = 0;  // The median of the repeats.
    double least_s = 0;
    double most_s = 0;
    bool is_off_cpu = false;
    // The rest is unknown if the smallest scale lacks the row.
    std::optional<double> speedup{}, lost_s{};
    double margin_s = 0;                 // A smaller loss could be chance.
    std::optional<PerCause> causes_s{};  // They add up to the loss.
    std::vector<Cause> clear_causes{};   // Those beyond their own margins, the largest first.

    [[nodiscard]] bool is_clear() const { return lost_s && std::abs(*lost_s) > margin_s; }
    [[nodiscard]] bool blames(Cause cause) const { return std::ranges::count(clear_causes, cause) > 0; }
};

struct StudyRow {
    std::optional<profile::Site> site;         // Empty for the time outside parallel regions.
    std::string name;                          // For people.
    bool is_part = false;                      // The rows with this add up to the program.
    std::vector<std::optional<Point>> points;  // One for each scale. Empty where the region did not run.

    [[nodiscard]] bool is_program() const { return site && site->kind == RegionKind::program; }
};

struct StudyFinding {
    std::string text;
    std::string place;
    std::string next_step;
};

struct Study {
    std::string program;
    std::vector<Scale> scales;   // The smallest first. There are at least two.
    std::vector<StudyRow> rows;  // By their loss at the largest scale.
    StudyRow whole;
    std::vector<StudyFinding> findings;
    std::string next_step;  // For the whole program, if no region is to blame.
    std::vector<std::string> warnings;
    std::vector<std::string> notes;
};

/// Each list of paths is one run. Throws InputError.
[[nodiscard]] Study load_study(const std::vector<Paths>& runs, const Options& options);

}  // namespace likwid_auto::report
