// The warnings above a report: what makes all of it doubtful.
#pragma once

#include "tools/report/model/model.h"

namespace likwid_auto::report {

/// Sets `noisy` too.
void add_warnings(Report& report);

}  // namespace likwid_auto::report
