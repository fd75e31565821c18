// From the record's rows to a profile's regions.
#pragma once

#include <vector>

#include "profile/profile.h"
#include "tools/collector/input/record_reader.h"

namespace likwid_auto::collector {

struct RunFacts {
    double seconds_per_tick = 0;
    double wall_s = 0;
    double before_measuring_s = 0;   // From the start of the process to its first region.
    bool exited = false;             // Only then are all threads' lives in the record.
    std::string_view thread_name{};  // That of a thread which has none of its own.

    [[nodiscard]] double seconds(std::uint64_t ticks) const { return static_cast<double>(ticks) * seconds_per_tick; }
};

/// One region for each context and group that has a call, finished or open. The caller fills in the sites.
/// `context` and `parent` are the record's numbers, and the parent may have no region.
[[nodiscard]] std::vector<profile::Region> build_regions(const RecordCopy& record, const core::Plan& plan,
                                                         const RunFacts& run);

}  // namespace likwid_auto::collector
