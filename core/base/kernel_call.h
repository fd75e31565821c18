// A system call that does not pass through the C library's syscall(), which we and other preloaded libraries hook.
#pragma once

#include <sys/syscall.h>

#include <cstdint>
#include <type_traits>

namespace likwid_auto::core {

/// An integer or a pointer, as a system call takes it.
template <typename Argument>
[[nodiscard]] long to_register(Argument argument) noexcept {
    if constexpr (std::is_pointer_v<Argument> || std::is_null_pointer_v<Argument>) {
        return reinterpret_cast<long>(argument);
    } else {
        return static_cast<long>(argument);
    }
}

/// Returns the result or a negated errno value, and leaves errno alone.
inline long kernel_call(long number, long first = 0, long second = 0, long third = 0, long fourth = 0, long fifth = 0,
                        long sixth = 0) noexcept {
#if defined(__x86_64__)
    register long r10 asm("r10") = fourth;
    register long r8 asm("r8") = fifth;
    register long r9 asm("r9") = sixth;
    asm volatile("syscall"
                 : "+a"(number)
                 : "D"(first), "S"(second), "d"(third), "r"(r10), "r"(r8), "r"(r9)
                 : "rcx", "r11", "memory");
    return number;
#else
    register long x8 asm("x8") = number;
    register long x0 asm("x0") = first;
    register long x1 asm("x1") = second;
    register long x2 asm("x2") = third;
    register long x3 asm("x3") = fourth;
    register long x4 asm("x4") = fifth;
    register long x5 asm("x5") = sixth;
    asm volatile("svc #0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5) : "memory");
    return x0;
#endif
}

}  // namespace likwid_auto::core
