// Adds samples up by function, line and loop.
#pragma once

#include <span>

#include "tools/report/model/model.h"

namespace likwid_auto::report {

[[nodiscard]] HotSpots hot_spots(const MergedSamples& samples, std::span<const MergedRow> rows);
[[nodiscard]] std::vector<MergedRow> rows_of(const Report& report, const Region& region);
/// The rows of the regions that pass the filters, each once.
[[nodiscard]] std::vector<MergedRow> shown_rows(const Report& report);

/// A region or a function under one chain of callers.
struct CallNode {
    std::string_view name;
    std::string_view module;  // Empty for a region or a label.
    bool is_region = false;
    std::size_t depth = 0;
    Weight own;
    Weight all;
};

/// Each node comes before its callees, which are sorted by name. A stack hangs under its regions, of which those down
/// to `root` are left out.
[[nodiscard]] std::vector<CallNode> call_tree(const Report& report, std::span<const MergedRow> rows,
                                              std::optional<std::size_t> root = std::nullopt);

}  // namespace likwid_auto::report
