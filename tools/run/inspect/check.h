// The checks behind --check. They take the host as an argument, so that tests can pass a fake one.
#pragma once

#include <string>
#include <vector>

#include "config/events/host.h"

namespace likwid_auto::run {

/// Each row has a topic, then "yes", "no" or "partly", then details or the remedy.
using CheckRows = std::vector<std::vector<std::string>>;

[[nodiscard]] CheckRows check_capabilities(const config::Host& host);
[[nodiscard]] CheckRows check_groups(const config::Host& host);

/// The CPUs that are online.
[[nodiscard]] std::vector<int> online_cpus(const config::Host& host);

}  // namespace likwid_auto::run
