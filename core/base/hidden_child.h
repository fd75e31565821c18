// Child processes that share the application's memory. They send no SIGCHLD, and `wait` does not see them.
#pragma once

namespace likwid_auto::core {

/// The C library's clone(), under a name that the sanitizers do not intercept. They would treat it as a fork.
extern "C" int raw_clone(int (*body)(void*), void* stack, int flags, void* argument, ...) noexcept __asm__("__clone");

/// Runs `body` to its end. Returns 0 or an errno value: EINTR if a signal killed the child.
int run_in_hidden_child(int (*body)(void*), void* argument, int clone_flags) noexcept;

/// Starts `body`, and returns the child's pid or -errno. Its stack is never freed.
int start_hidden_child(int (*body)(void*), void* argument) noexcept;

/// Whether the program has called unshare(CLONE_NEWPID). We then start no child: it could become process 1 of the new
/// namespace, which would end with it.
[[nodiscard]] bool children_enter_pid_namespace() noexcept;

/// Valgrind runs a child that we wait for as a fork, and ends a program that shares its memory with any other.
[[nodiscard]] bool under_valgrind() noexcept;

}  // namespace likwid_auto::core
