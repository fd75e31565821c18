// The groups that -g names for a plain marker file.
#pragma once

#include <string>
#include <vector>

#include "tools/report/model/options.h"

namespace likwid_auto::report {

/// Each request is what LIKWID_EVENTS holds: groups or event strings, joined by '|'. Returns two candidate lists: first
/// as LIKWID would resolve them, with its own group files and fixed counters, then as we would. An empty architecture
/// means this machine's. Throws InputError.
[[nodiscard]] std::vector<Groups> marker_groups(const std::vector<std::string>& requests,
                                                const std::string& architecture);

}  // namespace likwid_auto::report
