// The rules for adding measurements up: over threads, contexts, groups and processes.
#pragma once

#include <span>
#include <vector>

#include "tools/report/model/model.h"

namespace likwid_auto::report {

/// The events of all rows together. Unknown if no row has a finished call.
[[nodiscard]] std::vector<Count> sum_events(std::span<const ThreadRow> rows, std::size_t events);

/// Moves a stored region's rows into a part. For a recursive region, only the call counts are kept.
[[nodiscard]] ProcessPart to_part(profile::Region& region, std::size_t process);
/// Adds `other` to `sum`. Both must be of the same site and the same process.
void add_part(ProcessPart& sum, ProcessPart other, RegionKind kind, const profile::Process& process);
/// The same for a region, whose parts must come in the order of their processes.
void add_part(Region& region, std::size_t group, ProcessPart part, const profile::Process& process);
/// One part for each process, summed over all groups. The parts have no events, since those differ between groups.
[[nodiscard]] std::vector<ProcessPart> parts_over_groups(const Report& report, const Region& region);
[[nodiscard]] MergedTimes merge_processes(std::span<const ProcessPart> parts);

/// The events, followed by the metrics that they give over this time.
[[nodiscard]] std::vector<Count> with_metrics(const LabelledGroup& labelled, std::vector<Count> events, double time_s,
                                              const profile::Machine& machine);
/// Fills in a measurement's times and values from its parts.
void compute_totals(Measurement& measurement, const Report& report);
/// The same for all of a region's measurements, and for its own times and constructs.
void compute_totals(Region& region, const Report& report);

struct SocketCounts {
    const ProcessPart* part;  // Of the processes that counted on that socket, the one that spent longest in the region.
    const profile::SocketRow* row;
    double longest_s;  // The longest that any process on that socket spent in the region.
};
/// Each socket of each host once, since all its processes see the same traffic.
[[nodiscard]] std::vector<SocketCounts> distinct_sockets(const Measurement& measurement, const Report& report);

/// The measurement for a group, added if it is not there yet.
Measurement& measurement_for(std::vector<Measurement>& measurements, std::size_t group);

}  // namespace likwid_auto::report
