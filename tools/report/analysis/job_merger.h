// Merges the MPI calls of a job's ranks, tells their waits from their transfers, and sums the job up.
#pragma once

#include <unordered_map>

#include "tools/report/analysis/tree.h"

namespace likwid_auto::report {

class JobMerger {
public:
    void add_process(const profile::Profile& stored, std::span<const Entry> entries, std::size_t process);
    /// Empty if no process has called MPI. The report must have its sources and its accounting.
    [[nodiscard]] std::optional<Job> finish(const Report& report);

private:
    /// A channel over all its members.
    struct Channel {
        std::uint32_t members = 0;
        std::uint32_t seen = 0;
        std::uint64_t most_calls = 0;
        std::optional<std::uint64_t> final_calls{};  // Of the members that have exited.
        bool is_sound = true;
        std::vector<profile::MpiChannel::Kept> shortest{};  // Number 0: the members have kept different calls.

        // Of one call's transfer.
        std::optional<double> mean_s{};
        double error_s = 0;

        void add(const profile::MpiChannel& member, bool has_exited);
        void estimate();
    };

    struct Row {
        std::size_t call;  // In the job's calls.
        const Channel* channel;
        profile::MpiCalls sums;  // Without names.
    };

    [[nodiscard]] static profile::MpiCalls with_wait(const Row& row);
    void finish_rank(Rank& rank, std::span<const Row> rows, double mpi_s);

    Job job_;
    std::map<std::tuple<std::string, std::string, std::string>, std::size_t, std::less<>> call_indices_;
    std::unordered_map<std::uint64_t, Channel> channels_;
    std::vector<std::vector<Row>> rows_;  // One list for each of the job's ranks.
};

}  // namespace likwid_auto::report
