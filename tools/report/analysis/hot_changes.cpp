#include "tools/report/analysis/hot_changes.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace likwid_auto::report {

bool HotChange::is_significant() const {
    const auto variance = [](const Weight& weight) {
        return weight.samples == 0 ? 0 : weight.seconds * weight.seconds / static_cast<double>(weight.samples);
    };
    return std::abs(added_s()) > 3 * std::sqrt(variance(before) + variance(after));
}

std::vector<HotChange> hot_changes(const Report& before, std::span<const MergedRow> old_rows, const Report& after,
                                   std::span<const MergedRow> new_rows) {
    // A run whose threads could not be sampled must not look as if its functions took no time.
    const auto was_sampled = [](const Report& run) {
        return run.samples && std::ranges::all_of(run.sources, [](const Source& source) {
                   return source.sampled_s && (!source.usage || source.usage->cpu_s < 2 * *source.sampled_s + 0.1);
               });
    };
    if (!was_sampled(before) || !was_sampled(after)) return {};
    std::map<std::string_view, HotChange> by_name;
    const auto add = [&](const MergedSamples& samples, std::span<const MergedRow> rows, Weight HotChange::*side) {
        std::uint64_t count = 0;
        for (const MergedRow& row : rows) {
            if (row.stack == 0) continue;
            const Frame& function = samples.frames[samples.summaries[row.stack - 1].function];
            HotChange& change = by_name[function.function];
            change.function = &function;
            (change.*side).add(row.weight);
            count += row.weight.samples;
        }
        return count;
    };
    const std::uint64_t old_count = add(*before.samples, old_rows, &HotChange::before);
    if (std::max(old_count, add(*after.samples, new_rows, &HotChange::after)) < HotSpots::least_samples) return {};
    std::vector<HotChange> changes;
    for (const auto& [name, change] : by_name) {
        constexpr std::uint64_t least_samples = 5;
        if (std::max(change.before.samples, change.after.samples) >= least_samples) changes.push_back(change);
    }
    std::ranges::stable_sort(changes, std::greater{},
                             [](const HotChange& change) { return std::abs(change.added_s()); });
    return changes;
}

}  // namespace likwid_auto::report
