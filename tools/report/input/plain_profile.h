// Converts a marker file into a profile, so that the rest of the report handles only one model.
#pragma once

#include <string>
#include <vector>

#include "profile/marker_file.h"
#include "tools/report/model/options.h"

namespace likwid_auto::report {

/// A marker file names neither its groups nor its events. The names come from the first of `candidates` that fits, or
/// are numbered if there are no candidates. Throws InputError if none fits.
[[nodiscard]] profile::Profile plain_profile(const profile::MarkerFile& file, const std::string& name,
                                             const std::vector<Groups>& candidates);

}  // namespace likwid_auto::report
