// What the kernel says of a process.
#pragma once

#include <sys/types.h>

#include <cstdint>

namespace likwid_auto::core {

struct ProcessStatus {
    std::uint64_t threads = 0;  // Those that have not ended, so 0 for a zombie.
    pid_t parent = 0;
    std::uint64_t start_time = 0;  // With the pid, it names one process for as long as the machine is up.

    [[nodiscard]] static ProcessStatus of(pid_t pid) noexcept;
};

/// This process's number under /proc, which may belong to an outer pid namespace. 0 if there is no /proc.
[[nodiscard]] pid_t pid_in_proc() noexcept;

/// Whether a process has ended. Given its `start_time`, a zombie or a new process with that pid counts as ended.
[[nodiscard]] bool has_ended(pid_t pid, pid_t in_proc, std::uint64_t start_time) noexcept;

}  // namespace likwid_auto::core
