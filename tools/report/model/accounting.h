// Where the wall time of a process went, and that of an MPI job.
#pragma once

#include "profile/profile.h"

namespace likwid_auto::report {

/// One process's wall time, in parts that add up to it: serial code, each category, the runtime and ours.
struct Accounting {
    std::size_t process = 0;
    double wall_s = 0;
    double serial_s = 0;
    core::PerCategory<double> parallel_s{};
    double runtime_s = 0;
    double profiler_s = 0;

    double pthread_s = 0;     // The part of the work during which pthreads ran side by side outside parallel regions.
    double pthreads = 0;      // How many were active then, on average.
    double open_s = 0;        // The part of the work that is unfinished calls, whose waits are not known.
    double asleep_s = 0;      // The part of serial_s that the main thread spent asleep or in I/O, at least.
    double main_alone_s = 0;  // The part of serial_s in which the main thread was the active one.
    double serial_mpi_s = 0;  // The part of the time in MPI that lies outside teams.
    /// That, and the time during which any member of a team was in MPI. The breakdown has only the team's mean.
    double rank_mpi_s = 0;
    double teams_fit = 1;     // Below 1, teams ran side by side, and their times are scaled by this.
    bool unmeasured = false;  // Some calls were unfinished, paused or filtered out.
    std::size_t team = 0;     // The size of the largest team; 0 without a parallel region.
    std::optional<double> parallel_efficiency, load_balance, speedup_limit, busy_cpus;
    /// The serial code and the work in teams, summed over the threads, and that of the thread that has most.
    std::optional<double> threads_useful_s, longest_useful_s;

    [[nodiscard]] double useful_s() const { return std::max(0.0, wall_s - profiler_s - rank_mpi_s); }
};

/// Serial code, each category, the runtime and ours: the order of slices_of().
using Parts = std::array<double, core::categories.size() + 3>;

/// A stretch of a run. It begins where the one before it ends.
struct Step {
    double end_s = 0;
    Parts parts_s{};
    std::optional<double> busy_cpus, resident_bytes;
};

/// The wait for a later rank, if it is known to within a tenth of the calls' time.
[[nodiscard]] inline std::optional<double> told_wait_s(const profile::MpiCalls& calls) {
    return calls.most_wait_s - calls.least_wait_s <= 0.1 * calls.time_s ? std::optional(calls.least_wait_s)
                                                                        : std::nullopt;
}

enum class RankState : std::uint8_t { finished, not_finalised, running, killed };

struct Rank {
    std::size_t process = 0;
    int number = 0;
    RankState state = RankState::finished;
    bool was_paused = false;
    profile::MpiCalls all{};                 // Its times are scaled to Accounting::rank_mpi_s.
    double start_and_end_s = 0;              // In MPI_Init and MPI_Finalize.
    double inner_wait_s = 0;                 // The least wait in all other calls.
    std::vector<profile::MpiCalls> calls{};  // Only the few longest.
    // Where it was when its profile was written.
    std::optional<profile::OpenMpiCall> open_call{};
    std::optional<std::size_t> open_region{};
};

/// Those of the POP method. docs/mpi.md has the formulas.
struct Efficiencies {
    std::optional<double> load_balance, communication, parallel;
};

/// The processes that have called MPI.
struct Job {
    std::size_t size = 0;     // Of its world. The files may have fewer ranks.
    std::vector<Rank> ranks;  // By number.
    std::size_t slowest = 0;  // The index of the rank with the most useful time.
    Accounting mean;
    double runtime_s = 0;  // Of the longest rank, without MPI_Init, MPI_Finalize and our start-up.
    Efficiencies mpi, openmp, hybrid;
    std::vector<profile::MpiCalls> calls;  // Summed over the ranks, the longest first.
};

}  // namespace likwid_auto::report
