// The start of measuring, in a new process and in a forked child.
#pragma once

#include "core/state/process.h"

namespace likwid_auto::core {

/// For the library's constructor. It does little, unless the launcher or `strict` asks for a start at once.
void library_loaded() noexcept;

/// Null after the last write, and in a child of vfork, which shares our memory but is not the process that we measure.
[[nodiscard]] Process* unfinished_process() noexcept;

/// Whether our memory may be the parent's. Measuring must then not start.
[[nodiscard]] bool may_be_vfork_child() noexcept;

}  // namespace likwid_auto::core
