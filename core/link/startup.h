// How the process was when it started, or was forked. Taking this is all that a process without regions pays.
#pragma once

#include <sys/types.h>

#include <cstdint>

#include "core/record/record.h"

namespace likwid_auto::core {

/// What a thread has used, from sources that need no counter.
struct ThreadUsage {
    std::uint64_t cpu_ns = 0;
    std::uint64_t page_faults = 0;
    std::uint64_t context_switches = 0;
    std::uint64_t system_ns = 0;  // A part of `cpu_ns`.

    [[nodiscard]] static ThreadUsage now() noexcept;
    [[nodiscard]] ThreadUsage since(const ThreadUsage& earlier) const noexcept {
        return {elapsed(earlier.cpu_ns, cpu_ns), elapsed(earlier.page_faults, page_faults),
                elapsed(earlier.context_switches, context_switches), elapsed(earlier.system_ns, system_ns)};
    }
};

struct Startup {
    std::uint64_t ns = 0;
    pid_t thread = 0;  // The thread whose usage is in `usage`.
    ThreadUsage usage;
    std::uint64_t preempted_ns = 0;  // Of that thread, in the programs that it ran before an exec.
    std::uint64_t run = 0;           // Inherited across fork: see ProcessInfo::run.
    CpuMask allowed;
    Path directory{};
};

/// Taken at the first call, which may come from a hook that runs before our constructor.
[[nodiscard]] const Startup& startup() noexcept;

/// In a forked child: its time and usage count from now.
void restart_after_fork(std::uint64_t run) noexcept;

}  // namespace likwid_auto::core
