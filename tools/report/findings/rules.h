// The rules behind findings. Each names a cause only on evidence for that cause.
#pragma once

#include <algorithm>
#include <functional>

#include "tools/report/model/wording.h"

namespace likwid_auto::report {

using core::ConstructFamily;
using core::ConstructKind;
using profile::Construct;

/// What the rules need to know about a region. They judge it by its slowest process.
struct RegionView {
    const Report& report;
    const Region& region;
    const std::vector<ProcessPart>& parts;
    const ProcessPart& slowest;

    [[nodiscard]] const Times& times() const { return slowest.times; }
    [[nodiscard]] const std::vector<ThreadRow>& rows() const { return slowest.threads; }
    [[nodiscard]] const Source& source() const { return report.sources[slowest.process]; }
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
[[nodiscard]] inline double lock_wait(const ThreadRow& row) { return core::by_category(row.seconds)[Category::lock]; }

/// Whether its team never ran the tasks of some construct. libomp gives `target nowait` to helper threads of its own.
[[nodiscard]] inline bool has_tasks_elsewhere(const Region& region) {
    return std::ranges::any_of(region.constructs, [](const Construct& construct) {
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
[[nodiscard]] std::optional<Finding> rank_rule(const RegionView& view);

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
[[nodiscard]] std::vector<Finding> scalar_loop_findings(const Report& report);

// program_rules.cpp: the process whose breakdown the report has.
[[nodiscard]] std::vector<Finding> program_findings(const Report& report, const Accounting& run);

}  // namespace likwid_auto::report
