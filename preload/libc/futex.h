// Futex waits through syscall(), as TBB, Rust and C++'s futures and atomics make them. waits.cpp defines the hook.
#pragma once

#include <linux/futex.h>

namespace likwid_auto::preload {

[[nodiscard]] inline bool is_futex_wait(int operation) noexcept {
    const int command = operation & FUTEX_CMD_MASK;
    return command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET;
}

/// Stands in for syscall().
long wait_in_futex(long number, long word, long operation, long expected, long timeout, long unused, long bits);

}  // namespace likwid_auto::preload
