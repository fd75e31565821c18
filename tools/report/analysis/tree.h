// Regions under the markers, regions and threads that enclose them.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "tools/report/model/model.h"

namespace likwid_auto::report {

/// A stored region, with its places in the report.
struct Call {
    const profile::Region* stored;  // Its rows have moved to `part`.
    std::size_t region;
    std::size_t group;
    Part part;
};

class TreeBuilder {
public:
    void add_process(std::span<const Call> calls, const profile::Process& process);
    [[nodiscard]] std::vector<Node> finish(const Report& report);

private:
    std::size_t node_for(std::optional<std::size_t> parent, std::size_t region);

    std::vector<Node> nodes_;  // Parents come before their children.
    std::map<std::pair<std::optional<std::size_t>, std::size_t>, std::size_t> places_;
};

}  // namespace likwid_auto::report
