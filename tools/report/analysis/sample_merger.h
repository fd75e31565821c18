// Merges the samples of processes by the names of their regions and frames.
#pragma once

#include <unordered_map>

#include "tools/report/analysis/tree.h"

namespace likwid_auto::report {

class SampleMerger {
public:
    /// `has_breakdown`: the report's accounting is now of this process.
    void add_process(const profile::Profile& stored, std::span<const Entry> entries, std::size_t process,
                     bool has_breakdown);
    /// Fills in the samples and all hot spots. The report's regions and gaps must be finished.
    void finish(Report& report);

private:
    using GapEnds = std::pair<std::optional<std::size_t>, std::optional<std::size_t>>;
    using Contexts = std::unordered_map<int, const Entry*>;

    std::uint32_t number_of(const Frame& frame);
    std::uint32_t push(std::uint32_t caller, std::uint32_t frame);
    std::uint32_t path_of(std::optional<int> context, const Contexts& contexts);
    void give_rows_to_regions(Report& report) const;

    bool any_sampled_ = false;
    MergedSamples merged_;
    std::map<Frame, std::uint32_t> frame_numbers_;
    std::unordered_map<std::uint64_t, std::uint32_t> stack_numbers_;
    std::map<profile::Loop, std::uint32_t> loop_numbers_;
    std::map<RegionPath, std::uint32_t> path_numbers_;
    /// By the program's region, if there are several, and then by what the row has.
    std::map<std::tuple<std::optional<std::size_t>, std::uint32_t, std::uint32_t, std::uint32_t, bool>, std::uint32_t>
        row_numbers_;
    std::map<std::pair<std::size_t, std::size_t>, std::vector<MemberFunction>> members_;  // By region and process.
    // These two are of the process with the breakdown.
    std::vector<MergedRow> own_rows_;
    std::map<GapEnds, std::vector<MergedRow>> gap_rows_;
};

}  // namespace likwid_auto::report
