// Merges the processes of a run and analyses it.
#pragma once

#include "tools/report/model/model.h"

namespace likwid_auto::report {

/// All but the findings and the filters. Throws InputError.
[[nodiscard]] Report merge_results(const Paths& paths, const Options& options);

}  // namespace likwid_auto::report
