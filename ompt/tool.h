// The OMPT tool, for LLVM's and Intel's OpenMP runtimes.
#pragma once

#include "core/regions/teams.h"

namespace likwid_auto::ompt {

/// OMPT names a region only by a return address, which tail calls and inlining spoil. So the hook that sees the
/// outlined function leaves it here, just before the runtime reports the region.
[[gnu::tls_model("initial-exec")]] inline constinit thread_local core::LaunchRequest announced{};

/// The same for a wait and for tasks, where the runtime would give an address inside our hook, or inside itself.
[[gnu::tls_model("initial-exec")]] inline constinit thread_local const void* announced_caller = nullptr;
[[gnu::tls_model("initial-exec")]] inline constinit thread_local core::TaskSite announced_task{};

/// core::find_module() for a callback, which runs as the application's code.
[[nodiscard]] const core::Module* module_at(const void* address) noexcept;

}  // namespace likwid_auto::ompt
