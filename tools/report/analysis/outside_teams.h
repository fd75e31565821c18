// Divides the time in which no OpenMP team ran, for a whole run or for one step of its history.
#pragma once

#include "tools/report/model/model.h"

namespace likwid_auto::report {

/// The record takes a thread for active unless it waits in a pthread call. The threads' CPU times show which of them
/// slept in another way, as in poll().
struct Sleepers {
    std::size_t others = 0;
    bool main = false;
    double others_busy_s = 0;  // All that threads other than the main one can have worked.

    /// The time in which a thread that is no sleeper was active beside the main one.
    [[nodiscard]] double beside_main_s(const profile::Concurrency& times) const;
};

/// The profile must have its concurrency.
[[nodiscard]] Sleepers find_sleepers(const profile::Profile& stored);

/// A thread that mostly sleeps, as many helpers do, must not make serial code look parallel.
[[nodiscard]] double busy_s(const ThreadRow& life);
[[nodiscard]] double sum_from(const std::vector<double>& times, std::size_t first);

// Call these three in this order, after the teams have been added. The first leaves `pthread_s` out of the work.
void add_pthreads(Accounting& sum, const profile::Concurrency& times, const Sleepers& sleepers);
void add_mpi_outside_teams(Accounting& sum, const profile::Concurrency& times, double main_thread_s,
                           double other_threads_s);
void add_serial(Accounting& sum);

}  // namespace likwid_auto::report
