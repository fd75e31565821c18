// Moves threads to the plan's CPUs, and keeps that from leaking into what they create.
#pragma once

#include <cstddef>

#include "core/state/process.h"

namespace likwid_auto::core {

inline constexpr int not_pinned = -1;
inline constexpr int on_whole_list = -2;
inline constexpr int pinned_by_application = -3;

/// Where we put this thread: a CPU's number, or one of the three constants above.
[[gnu::tls_model("initial-exec")]] inline constinit thread_local int pinned_to = not_pinned;

void pin_to_cpu(Process& process, int cpu) noexcept;

/// Moves the calling thread to an entry of the list, which wraps round. Does nothing if there is no list.
inline void pin_to_entry(Process& process, std::size_t entry) noexcept {
    if (process.plan.cpu_count == 0) return;
    const int cpu = process.plan.cpus[entry % process.plan.cpu_count];
    if (pinned_to != cpu) pin_to_cpu(process, cpu);
}

/// Lets the calling thread run on any CPU of the list: for nested teams, whose threads have no entry of their own.
void pin_to_whole_list(Process& process) noexcept;

/// The team size that the pin list asks for, or 0. It starts the collector only if there may be a list.
[[nodiscard]] std::uint32_t default_team_size() noexcept;

[[nodiscard]] Runtimes loaded_runtimes() noexcept;

/// Whether the calling thread is where we put it, so that its mask says nothing of the process's.
[[nodiscard]] bool is_pinned_by_us() noexcept;

/// For likwid_pinThread. We then leave the thread where the application put it.
[[nodiscard]] bool pin_for_application(int cpu) noexcept;

/// Gives a thread that we pinned the process's first mask, for a thread or process that it is about to create.
/// Returns whether it did. Safe in a child of vfork. errno is kept, here and in repin().
[[nodiscard]] bool unpin_for_a_moment() noexcept;
void repin(bool was_unpinned) noexcept;

/// Gives the thread the process's first mask until its next region. It is for a forked child, and for a runtime that is
/// about to read the mask.
void unpin() noexcept;

}  // namespace likwid_auto::core
