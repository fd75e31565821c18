// Estimates the time that we have added to a run. docs/overhead.md gives the method.
#pragma once

#include "tools/collector/builder/region_builder.h"

namespace likwid_auto::collector {

/// What the collector knows of itself and the machine.
struct CollectorFacts {
    double cpu_s = 0;   // Its CPU time while the program ran.
    double exit_s = 0;  // For how long the program's exit waits for it.
    std::size_t cpus = 1;
    double interrupt_s = 0;  // What a sample takes from its thread.
    double switch_s = 0;     // What a thread's perf events add to a context switch.
};

/// `profile` must be whole otherwise.
[[nodiscard]] profile::OwnCost estimate_own_cost(const RecordCopy& record, const profile::Profile& profile,
                                                 const RunFacts& run, const CollectorFacts& collector);

}  // namespace likwid_auto::collector
