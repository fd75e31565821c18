// The rules behind findings. Each names a cause only on evidence for that cause.
#pragma once

#include <algorithm>
#include <functional>

#include "tools/report/model/wording.h"

namespace likwid_auto::report {

using core::ConstructFamily;
using core::ConstructKind;
using profile::Construct;

/// What the rules need to know about a region. They judge it by one process, and first by its slowest.
struct RegionView {
    const Report& report;
    const Region& region;
    const ProcessPart& part;
    const std::vector<Construct>& constructs;     // Of that process.
    std::span<const ProcessPart* const> on_host;  // That part, and those of the job's other ranks on its host.

    [[nodiscard]] const Times& times() const { return part.times; }
    [[nodiscard]] const std::vector<ThreadRow>& rows() const { return part.threads; }
    [[nodiscard]] const Source& source() const { return report.sources[part.process]; }
    [[nodiscard]] double calls() const { return std::max(1.0, static_cast<double>(times().timed_calls)); }
    [[nodiscard]] double team() const { return static_cast<double>(rows().size()); }

    /// Converts time summed over calls to wall time, which is less if calls ran concurrently.
    [[nodiscard]] double as_wall(double seconds) const {
        return times().team_total_s() > times().wall_s ? seconds * times().wall_s / times().team_total_s() : seconds;
    }

    [[nodiscard]] double sum(auto value) const {
        double total = 0;
        for (const ThreadRow& row : rows()) total += static_cast<double>(std::invoke(value, row));
        return total;
    }

    [[nodiscard]] const ThreadRow& most(auto value) const { return *std::ranges::max_element(rows(), {}, value); }
};

[[nodiscard]] inline double cpu_time(const ThreadRow& row) { return row.cpu_s.value_or(0); }
[[nodiscard]] inline double mpi_time(const ThreadRow& row) { return std::fmax(0, row.seconds[Activity::mpi]); }
[[nodiscard]] inline double lock_wait(const ThreadRow& row) { return core::by_category(row.seconds)[Category::lock]; }

/// Whether its team never ran the tasks of some construct. libomp gives `target nowait` to helper threads of its own.
[[nodiscard]] inline bool has_tasks_elsewhere(const std::vector<Construct>& constructs) {
    return std::ranges::any_of(constructs, [](const Construct& construct) {
        return construct.is(ConstructFamily::task) && construct.time_s == 0;
    });
}

[[nodiscard]] inline Finding finding_of(std::string kind, double saving_s, std::string headline, std::string evidence,
                                        std::string step, const Construct* at = nullptr) {
    return {std::move(kind),
            std::nullopt,
            saving_s,
            std::move(headline),
            std::move(evidence),
            std::move(step),
            at == nullptr ? "" : at->file,
            at == nullptr ? 0 : at->line};
}

// team_rules.cpp: why a team's threads wait for each other.
[[nodiscard]] std::vector<Finding> team_findings(const RegionView& view);
inline constexpr const char* mutex_advice =
    "Hold the lock only while shared data changes, and do the rest of the work outside it.";

// region_rules.cpp: where a region's threads run, and what measuring it costs.
[[nodiscard]] std::optional<Finding> shared_cpu_rule(const RegionView& view);
[[nodiscard]] std::optional<Finding> migration_rule(const RegionView& view);
[[nodiscard]] std::optional<Finding> overhead_rule(const RegionView& view);

// rank_rules.cpp: why ranks wait for each other.
[[nodiscard]] std::vector<Finding> late_rank_findings(const Report& report, const Job& job);
[[nodiscard]] std::optional<Finding> uneven_ranks_rule(const Report& report, const Region& region);
/// The ranks of those processes that have one, and for which `holds(process)` is true. Sorted.
[[nodiscard]] std::vector<int> ranks_where(const Report& report, const std::function<bool(std::size_t)>& holds);

// hot_spot_rules.cpp: what the samples add.
struct HottestCode {
    std::string name;
    double share = 0;
    bool is_label = false;    // It is no function, as with the kernel.
    bool is_running = false;  // The samples cover most of the time, so the thread does not mostly sleep.
    std::string evidence;
    const Frame* line = nullptr;  // Of the first function that has one.
};
/// Of serial code that takes this long. Empty if no function has enough of it.
[[nodiscard]] std::optional<HottestCode> hottest_code(const Report& report, const HotSpots& hot, double time_s);
/// A sentence, with a space before it, on the function in which a thread works longer than the others. May be empty.
[[nodiscard]] std::string extra_time_text(const RegionView& view, int thread);
/// The functions in which the slowest rank works longer than the mean, which it does by `extra_s`.
[[nodiscard]] std::optional<HottestCode> extra_code_of_rank(const Report& report, double extra_s);
[[nodiscard]] std::vector<Finding> scalar_loop_findings(const Report& report);

// program_rules.cpp: the process whose breakdown the report has.
[[nodiscard]] std::vector<Finding> program_findings(const Report& report, const Accounting& run);

}  // namespace likwid_auto::report
