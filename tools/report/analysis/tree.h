// Builds the tree of regions, in which each is a child of the marker, region or thread that encloses it.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "tools/report/model/model.h"

namespace likwid_auto::report {

/// One region of a stored profile, with its indices into Report::regions and Report::groups.
struct Entry {
    const profile::Region* stored;  // Its rows have moved to `part`.
    std::size_t region;
    std::size_t group;
    ProcessPart part;
};

class TreeBuilder {
public:
    void add_process(std::span<const Entry> entries, const profile::Process& process);
    [[nodiscard]] std::vector<Node> finish(const Report& report);

private:
    std::size_t node_for(std::optional<std::size_t> parent, std::size_t region);
    void finish_own_figures(const Report& report);

    std::vector<Node> nodes_;  // Parents come before their children.
    /// For each node, the processes in which its region has no other. Their parts need not be kept twice.
    std::vector<std::vector<std::size_t>> sole_in_;
    std::map<std::pair<std::optional<std::size_t>, std::size_t>, std::size_t> node_index_;
};

}  // namespace likwid_auto::report
