// The one topology behind the API's topology, NUMA and affinity structures.
#pragma once

#include "config/machine/topology.h"

namespace likwid_auto::api {

/// Loads it at first use, inside the mask that the process had when this library was loaded. Needs the API's lock.
[[nodiscard]] const config::Topology& layout();

/// The next layout() loads it again.
void forget_layout();

[[nodiscard]] std::vector<int> ids_of(const std::vector<config::HardwareThread>& threads);

}  // namespace likwid_auto::api
