// Starts the collector so that the application cannot tell: no child to wait for, and no SIGCHLD.
#pragma once

#include "core/record/record.h"

namespace likwid_auto::core {

/// Leaves the collector's pid in the mailbox and returns 0, or returns an errno value.
/// `library_path` says whether it gets the application's LD_LIBRARY_PATH.
[[nodiscard]] int spawn_collector(int record_fd, Mailbox& mailbox, bool library_path) noexcept;

/// Call it before a fork. If this process adopts orphans, it would adopt its descendants' collectors and see them in
/// `wait`, so those must keep a parent.
void note_whether_reaper() noexcept;

/// Whether an ancestor would see our collector if it outlived us.
[[nodiscard]] bool ancestor_adopts_orphans() noexcept;

/// After the collector's last write, waits up to a second for its hidden parent to end, so that it is not orphaned.
void reap_hidden_parent(pid_t parent) noexcept;

}  // namespace likwid_auto::core
