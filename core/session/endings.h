// The ways in which a process ends that we get to see: exit, _exit and exec.
//
// The parent may read the files, or kill the whole job, as soon as the process is gone, so we like to wait for the
// collector. But while we wait, the program's other threads run on. After the destructors or _exit they must not get
// that time. So if there are any, exit has the files written before the destructors, and _exit does not wait at all.
// The collector writes whatever is still missing once the process is gone.
#pragma once

namespace likwid_auto::core {

/// When main returns or exit is called, before any exit handler.
void exit_begins() noexcept;
/// After the last destructor.
void exit_ends() noexcept;
/// For _exit. It may leave signals blocked.
void before_quitting() noexcept;

void before_exec() noexcept;
void after_failed_exec() noexcept;

}  // namespace likwid_auto::core
