// From the record's construct rows to the constructs of a profile's regions.
#pragma once

#include "tools/collector/builder/region_builder.h"

namespace likwid_auto::collector {

/// Also fills in each team's `sync_s`. `named` has a name for each of the record's constructs, and `regions` is in the
/// order of build_regions().
void add_constructs(const RecordCopy& record, const std::vector<profile::Construct>& named, const RunFacts& run,
                    std::vector<profile::Region>& regions);

}  // namespace likwid_auto::collector
