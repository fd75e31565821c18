#include "tools/report/analysis/outside_teams.h"

#include <numeric>

#include "tools/report/analysis/threads.h"

namespace likwid_auto::report {
namespace {

/// The mean number of threads at work while two or more were.
double mean_active(const profile::Concurrency& times, const Sleepers& sleepers) {
    double threads_s = 0;
    double wall_s = 0;
    const auto add = [&](const std::vector<double>& by_others, std::size_t main) {
        for (std::size_t others = sleepers.others + 2 - main; others < by_others.size(); ++others) {
            threads_s += static_cast<double>(others + main - sleepers.others) * by_others[others];
            wall_s += by_others[others];
        }
    };
    add(times.with_main, sleepers.main ? 0 : 1);
    add(times.without_main, 0);
    return wall_s > 0 ? threads_s / wall_s : 0;
}

}  // namespace

double busy_s(const ThreadRow& life) {
    const double cpu_s = life.cpu_s.value_or(life.work_s());
    return cpu_s < 0.25 * life.work_s() ? cpu_s : life.work_s();
}

double sum_from(const std::vector<double>& times, std::size_t first) {
    return std::reduce(times.begin() + static_cast<std::ptrdiff_t>(std::min(first, times.size())), times.end());
}

double Sleepers::beside_main_s(const profile::Concurrency& times) const {
    return sum_from(times.with_main, others + (main ? 2 : 1));
}

Sleepers find_sleepers(const profile::Profile& stored) {
    Sleepers sleepers;
    for (const profile::Region* region : thread_regions(stored)) {
        for (const ThreadRow& row : region->threads) {
            sleepers.others_busy_s += busy_s(row);
            if (sleeps_through(row) && row.work_s() >= 0.8 * stored.process.wall_s) ++sleepers.others;
        }
    }
    const ThreadRow* main = main_thread(stored);
    sleepers.main = main != nullptr && main->cpu_s && *main->cpu_s < 0.1 * sleepers.beside_main_s(*stored.concurrency);
    return sleepers;
}

void add_pthreads(Accounting& sum, const profile::Concurrency& times, const Sleepers& sleepers) {
    const double beside_main_s = std::min(sleepers.others_busy_s, sleepers.beside_main_s(times));
    sum.pthread_s = beside_main_s + sum_from(times.without_main, sleepers.others + 2) + times.beside_lock_s;
    sum.pthreads = mean_active(times, sleepers);
    sum.main_alone_s = sum_from(times.with_main, 0) - sum_from(times.with_main, sleepers.others + 1);
    sum.parallel_s[Category::lock] += times.lock_s;
    sum.parallel_s[Category::blocked] = std::fmax(0, sum.parallel_s[Category::blocked]) +
                                        sum_from(times.without_main, 0) -
                                        sum_from(times.without_main, sleepers.others + 1);
}

/// Outside teams the main thread stands for the rank. While it waits for other threads, they do, in proportion.
void add_mpi_outside_teams(Accounting& sum, const profile::Concurrency& times, double main_thread_s,
                           double other_threads_s) {
    double mpi_s = main_thread_s;
    if (other_threads_s > 0) {
        double active_s = 0;
        for (const auto* by_others : {&times.with_main, &times.without_main}) {
            for (std::size_t others = 1; others < by_others->size(); ++others)
                active_s += static_cast<double>(others) * (*by_others)[others];
        }
        mpi_s += std::fmin(1, other_threads_s / active_s) * sum_from(times.without_main, 1);
    }
    const double alone_s = std::max(0.0, sum.wall_s - sum.parallel_s.sum() - sum.runtime_s - sum.profiler_s);
    const double beside_others_s = std::clamp(mpi_s - alone_s, 0.0, sum.pthread_s);
    sum.pthread_s -= beside_others_s;
    sum.parallel_s[Category::work] -= beside_others_s;
    sum.serial_mpi_s = std::min(mpi_s, alone_s) + beside_others_s;
    sum.parallel_s[Category::mpi] = std::fmax(0, sum.parallel_s[Category::mpi]) + sum.serial_mpi_s;
}

/// Serial code has what is left. Two clocks timed the other parts and the whole, so those can be a little more.
void add_serial(Accounting& sum) {
    const double parts_s = sum.parallel_s.sum() + sum.runtime_s + sum.profiler_s;
    sum.serial_s = std::max(0.0, sum.wall_s - parts_s);
    if (parts_s <= sum.wall_s) return;
    const double scale = sum.wall_s / parts_s;
    for (double& part : sum.parallel_s) part *= scale;
    for (double* part : {&sum.runtime_s, &sum.profiler_s, &sum.pthread_s, &sum.open_s, &sum.serial_mpi_s})
        *part *= scale;
}

}  // namespace likwid_auto::report
