// A marker file as a profile, so that the rest of the report knows one model.
#pragma once

#include <string>
#include <vector>

#include "profile/marker_file.h"
#include "tools/report/model/options.h"

namespace likwid_auto::report {

/// The file names neither groups nor events. The candidates do, if there are any. Throws InputError if none fits.
[[nodiscard]] profile::Profile plain_profile(const profile::MarkerFile& file, const std::string& name,
                                             const std::vector<Groups>& candidates);

}  // namespace likwid_auto::report
