// Runs a scaling study: the command once for each count, round after round.
#pragma once

#include "tools/run/cli/request.h"

namespace likwid_auto::run {

/// Like launch(). It stops at the first run that fails, with that run's status.
[[nodiscard]] int launch_study(const Request& request);

}  // namespace likwid_auto::run
