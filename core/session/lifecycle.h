// The process from its first region to its end: start, fork, exec and exit.
#pragma once

#include <string_view>

#include "core/state/process.h"

namespace likwid_auto::core {

/// For the library's constructor. It does little, unless the launcher or `strict` asks for a start at once.
void library_loaded() noexcept;

/// The running process's state, made on the first call. Null if there is no memory for it.
/// Call it as bookkeeping: see core/base/guard.h.
[[nodiscard]] Process* start_process() noexcept;

/// Whether any setting could ask for pinning. Far cheaper than start_process().
[[nodiscard]] bool pinning_may_be_wanted() noexcept;

/// Writes the files now, or a copy of them to `snapshot`. Returns 0 or an errno value.
int write_results(Process& process, std::string_view snapshot = {}) noexcept;

void before_exec() noexcept;
void after_failed_exec() noexcept;
/// For _exit. The collector would notice by itself, but the parent may read the files, or end the job, before that.
void before_quitting() noexcept;

}  // namespace likwid_auto::core
