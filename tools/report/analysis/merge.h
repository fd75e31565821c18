// Merges the processes of a run and analyses it.
#pragma once

#include "tools/report/model/model.h"

namespace likwid_auto::report {

/// Throws InputError.
[[nodiscard]] Report load_report(const Paths& paths, const Options& options);

}  // namespace likwid_auto::report
