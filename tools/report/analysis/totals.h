// The rules for adding measurements up: over threads, contexts, groups and processes.
#pragma once

#include <span>
#include <vector>

#include "tools/report/model/model.h"

namespace likwid_auto::report {

/// The events of all rows together. Unknown if no row has a finished call.
[[nodiscard]] std::vector<Count> sum_events(std::span<const ThreadRow> rows, std::size_t events);

/// Takes a stored region's rows. A recursive one keeps its calls and nothing else.
[[nodiscard]] Part to_part(profile::Region& region, std::size_t process);
/// Adds other calls of the same site in the same process.
void fold(Part& sum, Part other, RegionKind kind, const profile::Process& process);
/// A region's parts with its groups folded together, and so without events.
[[nodiscard]] std::vector<Part> parts_over_groups(const Report& report, const Region& region);
[[nodiscard]] Merged merge_processes(std::span<const Part> parts);

/// The events, followed by the metrics that they give over this time.
[[nodiscard]] std::vector<Count> with_metrics(const LabelledGroup& labelled, std::vector<Count> events, double time_s,
                                              const profile::Machine& machine);
/// Fills in a measurement's times and values from its parts.
void total_up(Measurement& measurement, const Report& report);

struct SocketCounts {
    const Part* part;  // The process on that socket that spent longest in the region.
    const profile::SocketRow* row;
};
/// Each socket of each host once, since all its processes see the same traffic.
[[nodiscard]] std::vector<SocketCounts> distinct_sockets(const Measurement& measurement, const Report& report);

/// The measurement for a group, added if it is not there yet.
Measurement& measurement_for(std::vector<Measurement>& measurements, std::size_t group);

}  // namespace likwid_auto::report
