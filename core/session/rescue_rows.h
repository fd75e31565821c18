// The record as a marker file, made inside the application, with no allocator and no symbols.
#pragma once

#include "core/record/marker_file.h"
#include "core/state/process.h"

namespace likwid_auto::core {

/// False if there is no memory to sort the rows in.
[[nodiscard]] bool write_record_as_marker_file(Process& process, MarkerFileWriter writer) noexcept;

}  // namespace likwid_auto::core
