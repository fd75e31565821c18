// From the record's MPI rows to a profile's MPI calls, and to the time that its regions spend in them.
#pragma once

#include "tools/collector/builder/region_builder.h"
#include "tools/collector/builder/sample_builder.h"

namespace likwid_auto::collector {

/// `places` has a name for each of the record's constructs. It does nothing if the program has not called MPI.
void add_mpi(const RecordCopy& record, const std::vector<profile::Construct>& places, const KeptContexts& kept,
             const RunFacts& run, profile::Profile& profile);

/// The main thread's ticks in MPI calls outside teams.
[[nodiscard]] std::uint64_t main_thread_mpi_ticks(const RecordCopy& record);

}  // namespace likwid_auto::collector
