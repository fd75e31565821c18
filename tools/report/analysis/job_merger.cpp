#include "tools/report/analysis/job_merger.h"

#include <algorithm>
#include <cmath>

namespace likwid_auto::report {
namespace {

RankState state_of(const profile::Profile& stored) {
    if (!stored.process.complete) return stored.process.running ? RankState::running : RankState::killed;
    const bool has_finalised = std::ranges::count(stored.mpi->rows, "MPI_Finalize", &profile::MpiRow::function) != 0;
    return has_finalised ? RankState::finished : RankState::not_finalised;
}

/// That of the open MPI call, or else the innermost open one. A context comes after those around it.
std::optional<std::size_t> open_region_of(const Rank& rank, std::span<const Entry> entries) {
    const Entry* innermost = nullptr;
    for (const Entry& entry : entries) {
        const profile::Region& region = *entry.stored;
        const bool is_it = rank.open_call ? region.context == rank.open_call->context
                                          : region.open && !region.site.traits().is_whole_life();
        if (is_it && region.site.kind != RegionKind::program &&
            (innermost == nullptr || region.context > innermost->stored->context))
            innermost = &entry;
    }
    return innermost == nullptr ? std::nullopt : std::optional(innermost->region);
}

/// The ratios and `process` are left to the caller.
Accounting mean_over_ranks(const Report& report, const Job& job) {
    const double weight = 1 / static_cast<double>(job.ranks.size());
    Accounting mean;
    mean.busy_cpus = 0;
    for (const Rank& rank : job.ranks) {
        const Accounting& one = report.sources[rank.process].accounting;
        for (const auto part :
             {&Accounting::wall_s, &Accounting::serial_s, &Accounting::runtime_s, &Accounting::profiler_s,
              &Accounting::pthread_s, &Accounting::open_s, &Accounting::serial_mpi_s, &Accounting::rank_mpi_s})
            mean.*part += weight * one.*part;
        mean.parallel_s.add(one.parallel_s, weight);
        mean.unmeasured = mean.unmeasured || one.unmeasured;
        mean.team = std::max(mean.team, one.team);
        profile::add_known(mean.busy_cpus, one.busy_cpus);
    }
    return mean;
}

/// Whether the files have each rank once, for the same stretch of the run, and with all of its calls.
bool ranks_are_comparable(const Report& report, const Job& job) {
    bool all_ended = true;
    double least_s = INFINITY;
    double most_s = 0;
    for (std::size_t i = 0; i < job.ranks.size(); ++i) {
        const profile::Process& process = report.sources[job.ranks[i].process].process;
        if (std::cmp_not_equal(job.ranks[i].number, i) || job.ranks[i].was_paused) return false;
        all_ended = all_ended && job.ranks[i].state == RankState::finished;
        least_s = std::min(least_s, process.wall_s);
        most_s = std::max(most_s, process.wall_s);
    }
    return job.ranks.size() == job.size && job.runtime_s > 0 && (all_ended || least_s >= 0.9 * most_s);
}

Efficiencies efficiencies_of(double mean_s, double longest_s, double runtime_s) {
    if (longest_s <= 0) return {};
    return {std::min(1.0, mean_s / longest_s), std::min(1.0, longest_s / runtime_s), std::min(1.0, mean_s / runtime_s)};
}

void add_efficiencies(const Report& report, Job& job) {
    job.mpi = efficiencies_of(job.mean.useful_s(), report.accounting->useful_s(), job.runtime_s);
    std::optional<double> useful_s = 0;
    double longest_s = 0;
    double threads = 0;
    for (const Rank& rank : job.ranks) {
        const Accounting& one = report.sources[rank.process].accounting;
        profile::add_known(useful_s, one.threads_useful_s);
        longest_s = std::max(longest_s, one.longest_useful_s.value_or(0));
        threads += static_cast<double>(std::max<std::size_t>(one.team, 1));
    }
    if (!useful_s || !(job.mpi.parallel > 0.0)) return;
    job.hybrid = job.mean.team > 1 ? efficiencies_of(*useful_s / threads, longest_s, job.runtime_s) : job.mpi;
    if (job.mean.team <= 1 || !job.hybrid.parallel) return;
    job.openmp = {*job.hybrid.load_balance / *job.mpi.load_balance, *job.hybrid.communication / *job.mpi.communication,
                  *job.hybrid.parallel / *job.mpi.parallel};
}

void put_longest_first(std::vector<profile::MpiCalls>& calls) {
    std::ranges::stable_sort(calls, std::greater{}, &profile::MpiCalls::time_s);
}

}  // namespace

void JobMerger::Channel::add(const profile::MpiChannel& member, bool has_exited) {
    if (seen++ == 0) {
        members = member.members;
        shortest = member.kept;
    }
    // A member that has lost count of its calls has kept others than the rest.
    is_sound = is_sound && !member.overlapped && member.members == members &&
               (!has_exited || final_calls.value_or(member.calls) == member.calls);
    if (has_exited) final_calls = member.calls;
    most_calls = std::max(most_calls, member.calls);
    shortest.resize(std::min(shortest.size(), member.kept.size()));
    for (std::size_t i = 0; i < shortest.size(); ++i) {
        if (shortest[i].number != member.kept[i].number) shortest[i].number = 0;
        shortest[i].duration_ns = std::min(shortest[i].duration_ns, member.kept[i].duration_ns);
    }
}

/// The member that comes last to a call waits for nobody, so the shortest duration is the call's transfer.
void JobMerger::Channel::estimate() {
    constexpr std::uint64_t least_kept = 16;
    std::erase_if(shortest, [](const profile::MpiChannel::Kept& kept) { return kept.number == 0; });
    if (!is_sound || seen != members || shortest.empty() || 2 * shortest.size() < std::min(least_kept, most_calls))
        return;
    const auto count = static_cast<double>(shortest.size());
    double sum_s = 0;
    double squares = 0;
    for (const profile::MpiChannel::Kept& kept : shortest) {
        const double seconds = static_cast<double>(kept.duration_ns) * 1e-9;
        sum_s += seconds;
        squares += seconds * seconds;
    }
    mean_s = sum_s / count;
    const double variance = std::max(0.0, squares / count - *mean_s * *mean_s);
    error_s = std::sqrt(variance / count * std::max(0.0, 1 - count / static_cast<double>(most_calls)));
}

profile::MpiCalls JobMerger::with_wait(const Row& row) {
    profile::MpiCalls sums = row.sums;
    if (row.channel == nullptr || !row.channel->mean_s) return sums;
    const auto calls = static_cast<double>(sums.calls);
    const double wait_s = row.channel->members == 1 ? 0 : std::max(0.0, sums.time_s - calls * *row.channel->mean_s);
    const double error_s = calls * row.channel->error_s;
    // A small error of the sample would only make a wait look unknown that is known well enough.
    const double margin_s = error_s <= 0.05 * sums.time_s ? 0 : 2 * error_s;
    sums.least_wait_s = std::max(0.0, wait_s - margin_s);
    sums.most_wait_s = std::min(sums.time_s, wait_s + margin_s);
    return sums;
}

void JobMerger::add_process(const profile::Profile& stored, std::span<const Entry> entries, std::size_t process) {
    if (!stored.mpi) return;
    const profile::Mpi& mpi = *stored.mpi;
    job_.size = std::max(job_.size, static_cast<std::size_t>(mpi.size));
    Rank& rank = job_.ranks.emplace_back(
        Rank{process, mpi.size != 0 ? mpi.rank : stored.process.rank.value_or(0), state_of(stored), mpi.was_paused});
    if (!mpi.open_calls.empty()) rank.open_call = std::ranges::max(mpi.open_calls, {}, &profile::OpenMpiCall::time_s);
    if (rank.state != RankState::finished) rank.open_region = open_region_of(rank, entries);

    std::vector<const Channel*> channels{nullptr};
    for (const profile::MpiChannel& member : mpi.channels) {
        Channel& channel = channels_[member.id];
        channel.add(member, rank.state == RankState::finished);
        channels.push_back(&channel);
    }
    std::vector<Row>& rows = rows_.emplace_back();
    rows.reserve(mpi.rows.size());
    for (const profile::MpiRow& row : mpi.rows) {
        const auto [index, is_new] = call_indices_.try_emplace({row.function, row.caller, row.file}, job_.calls.size());
        if (is_new) job_.calls.push_back({row.function, row.caller, row.file, row.line});
        rows.emplace_back(Row{index->second, channels[row.channel], {}}).sums.add(row);
    }
}

void JobMerger::finish_rank(Rank& rank, std::span<const Row> rows, double mpi_s) {
    constexpr std::size_t most_calls = 8;
    std::map<std::size_t, profile::MpiCalls> own;
    for (const Row& row : rows) {
        const profile::MpiCalls sums = with_wait(row);
        profile::MpiCalls& of_job = job_.calls[row.call];
        of_job.add(sums);
        own.try_emplace(row.call, profile::MpiCalls{of_job.function, of_job.caller}).first->second.add(sums);
        rank.all.add(sums);
        if (of_job.starts_or_ends_mpi()) {
            rank.start_and_end_s += sums.time_s;
        } else {
            rank.inner_wait_s += sums.least_wait_s;
        }
    }
    // Threads can be in MPI side by side, but not while it starts or ends.
    const double inner_s = rank.all.time_s - rank.start_and_end_s;
    const double lost_share = inner_s > 0 ? std::clamp((rank.all.time_s - mpi_s) / inner_s, 0.0, 1.0) : 0;
    rank.all.most_wait_s -= lost_share * (rank.inner_wait_s + rank.all.most_wait_s - rank.all.least_wait_s);
    rank.all.least_wait_s -= lost_share * rank.inner_wait_s;
    rank.inner_wait_s *= 1 - lost_share;
    rank.all.time_s = mpi_s;

    std::vector<profile::MpiCalls> calls;
    calls.reserve(own.size());
    for (auto& [index, sums] : own) calls.push_back(std::move(sums));
    put_longest_first(calls);
    rank.calls.assign(calls.begin(), calls.begin() + static_cast<std::ptrdiff_t>(std::min(calls.size(), most_calls)));
}

std::optional<Job> JobMerger::finish(const Report& report) {
    if (job_.ranks.empty()) return std::nullopt;
    for (auto& [id, channel] : channels_) channel.estimate();
    for (std::size_t i = 0; i < job_.ranks.size(); ++i) {
        Rank& rank = job_.ranks[i];
        const Accounting& run = report.sources[rank.process].accounting;
        finish_rank(rank, rows_[i], run.rank_mpi_s);
        job_.runtime_s = std::max({job_.runtime_s, run.useful_s(), run.wall_s - run.profiler_s - rank.start_and_end_s});
    }
    put_longest_first(job_.calls);
    std::ranges::stable_sort(job_.ranks, {}, &Rank::number);
    if (job_.size == 0) job_.size = static_cast<std::size_t>(std::max(0, job_.ranks.back().number)) + 1;
    job_.slowest = static_cast<std::size_t>(std::ranges::find(job_.ranks, report.accounting->process, &Rank::process) -
                                            job_.ranks.begin());

    job_.mean = mean_over_ranks(report, job_);
    job_.mean.process = report.accounting->process;
    if (ranks_are_comparable(report, job_)) add_efficiencies(report, job_);
    job_.mean.parallel_efficiency = job_.hybrid.parallel;
    job_.mean.load_balance = job_.hybrid.load_balance;
    job_.mean.speedup_limit = report.accounting->speedup_limit;
    return std::move(job_);
}

}  // namespace likwid_auto::report
