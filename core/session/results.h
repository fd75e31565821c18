// Having the files written: by the collector, or by ourselves if it does not answer.
#pragma once

#include "core/state/process.h"

namespace likwid_auto::core {

/// As bookkeeping. A `snapshot` path asks for a copy there. Returns 0 or an errno value.
int write_files(Process& process, Stage stage, std::string_view snapshot = {}) noexcept;
/// As bookkeeping: a copy at the path that the program gave. Returns 0 or a negated errno value, as LIKWID does.
int write_snapshot(Process& process, std::string_view path, bool of_gpus) noexcept;

// LIKWID's Close and WriteFile.
void close_markers() noexcept;
int write_marker_file(std::string_view path) noexcept;

}  // namespace likwid_auto::core
