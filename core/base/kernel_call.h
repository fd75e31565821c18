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
inline long kernel_call(long number, long first, long second, long third = 0, long fourth = 0) noexcept {
#if defined(__x86_64__)
    register long r10 asm("r10") = fourth;
    asm volatile("syscall" : "+a"(number) : "D"(first), "S"(second), "d"(third), "r"(r10) : "rcx", "r11", "memory");
    return number;
#else
    register long x8 asm("x8") = number;
    register long x0 asm("x0") = first;
    register long x1 asm("x1") = second;
    register long x2 asm("x2") = third;
    register long x3 asm("x3") = fourth;
    asm volatile("svc #0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2), "r"(x3) : "memory");
    return x0;
#endif
}

}  // namespace likwid_auto::core
