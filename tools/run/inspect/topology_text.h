// The answer to --topology.
#pragma once

#include <string>

#include "config/machine/topology.h"

namespace likwid_auto::run {

[[nodiscard]] std::string describe_topology(const config::Topology& topology);

}  // namespace likwid_auto::run
