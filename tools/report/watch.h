// Follows a running job through its checkpoints.
#pragma once

#include <functional>

#include "tools/report/model/model.h"

namespace likwid_auto::report {

/// Calls `show` whenever the files have changed, and returns when no process is running any more.
/// It waits for files that are not there yet. Throws InputError for files that stay unreadable.
void watch(const Paths& paths, const Options& options, double interval_s,
           const std::function<void(const Report&)>& show);

}  // namespace likwid_auto::report
