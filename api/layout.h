// The one topology behind the API's topology, NUMA and affinity structures.
#pragma once

#include "config/machine/topology.h"

namespace likwid_auto::api {

/// The topology, loaded at first use and restricted to the affinity mask that the process had when this library was
/// loaded. The caller must hold the API's lock.
[[nodiscard]] const config::Topology& layout();

/// Discards the topology, so that the next layout() loads it again.
void forget_layout();

[[nodiscard]] std::vector<int> ids_of(const std::vector<config::HardwareThread>& threads);

}  // namespace likwid_auto::api
