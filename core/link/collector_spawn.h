// Starts the collector so that the application cannot tell: no child to wait for, and no SIGCHLD.
#pragma once

#include "core/record/record.h"

namespace likwid_auto::core {

/// Leaves the collector's pid in the mailbox and returns 0, or returns an errno value.
/// `library_path` says whether it gets the application's LD_LIBRARY_PATH.
[[nodiscard]] int spawn_collector(int record_fd, Mailbox& mailbox, bool library_path) noexcept;

/// Before a fork. If this process adopts orphans, its descendants must not make their collectors orphans.
void note_whether_reaper() noexcept;

/// Waits a moment for the hidden parent of a collector that has done its work, lest it become an orphan in turn.
void reap_hidden_parent(pid_t parent) noexcept;

}  // namespace likwid_auto::core
