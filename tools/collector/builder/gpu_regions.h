// The regions of GPU markers, from the record to the profile.
#pragma once

#include <string>

#include "profile/profile.h"
#include "tools/collector/input/record_reader.h"

namespace likwid_auto::collector {

/// Appends the GPU groups, the regions and their notes. The regions' contexts follow those of the record.
void add_gpu_regions(const RecordCopy& record, profile::Profile& profile);

/// The name that the program's environment gave for the GPU marker file; empty if it gave none.
[[nodiscard]] std::string gpu_file_setting(const RecordCopy& record);

/// Only the GPU groups, numbered from 0, and their regions. A device stands where a CPU would.
[[nodiscard]] profile::Profile gpu_part(const profile::Profile& profile, std::size_t cpu_groups);

}  // namespace likwid_auto::collector
