// Bookkeeping is our own code running on one of the application's threads. This keeps it from being entered twice.
#pragma once

#include <atomic>
#include <cerrno>
#include <concepts>

namespace likwid_auto::core {

[[gnu::tls_model("initial-exec")]] inline constinit thread_local bool in_profiler = false;

/// Keeps the compiler from moving a store across this point, so that a signal handler which never returns leaves our
/// lists in a state that can be repaired. It costs no instruction.
inline void keep_order() noexcept { std::atomic_signal_fence(std::memory_order_seq_cst); }

/// Runs `step`, unless this thread is in our code already, as in a signal handler. The application keeps its errno.
/// `step` must not throw, reach a cancellation point, or run the application's code.
/// Finding errno takes a call, so a caller that knows its place passes it.
template <std::invocable Step>
[[gnu::always_inline]] inline void bookkeep(Step&& step, int& error_number = errno) noexcept {
    if (in_profiler) return;
    in_profiler = true;
    keep_order();
    const int application_errno = error_number;
    step();
    error_number = application_errno;
    keep_order();
    in_profiler = false;
}

}  // namespace likwid_auto::core
