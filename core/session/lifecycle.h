// The process from its first region to its end: start, fork, exec and exit.
#pragma once

namespace likwid_auto::core {

/// For the library's constructor. It does little, unless the launcher or `strict` asks for a start at once.
void library_loaded() noexcept;

void before_exec() noexcept;
void after_failed_exec() noexcept;
/// For _exit. The collector would notice by itself, but the parent may read the files, or end the job, before that.
void before_quitting() noexcept;

}  // namespace likwid_auto::core
