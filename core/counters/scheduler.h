// What the kernel's scheduler knows of one of this process's threads.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <span>

namespace likwid_auto::core {

/// For how long it has been ready to run without getting a CPU. False without /proc, or if the kernel keeps no count.
[[nodiscard]] bool read_preempted_ns(pid_t thread, std::uint64_t& ns) noexcept;

/// `thread` is 0 for the caller. `name` must be zeroed, and stays so on failure.
void read_thread_name(pid_t thread, std::span<char, 16> name) noexcept;

}  // namespace likwid_auto::core
