// An affinity mask for machines of up to max_cpus CPUs.
#pragma once

#include <array>
#include <cstdint>

#include "core/base/seccomp.h"

namespace likwid_auto::core {

inline constexpr std::size_t max_cpus = 8192;  // The highest CPU number plus one, and the length of the pin list.

/// Goes straight to the kernel, since the C library's functions may be our own hooks.
struct CpuMask {
    std::array<std::uint64_t, max_cpus / 64> words{};

    [[nodiscard]] static CpuMask of_this_thread() noexcept {
        CpuMask mask;
        system_call(SYS_sched_getaffinity, 0, sizeof mask.words, mask.words.data());
        return mask;
    }

    [[nodiscard]] static CpuMask only(std::size_t cpu) noexcept {
        CpuMask mask;
        mask.add(cpu);
        return mask;
    }

    void add(std::size_t cpu) noexcept {
        if (cpu < max_cpus) words[cpu / 64] |= std::uint64_t{1} << (cpu % 64);
    }

    [[nodiscard]] bool has(std::size_t cpu) const noexcept {
        return cpu < max_cpus && (words[cpu / 64] >> (cpu % 64) & 1) != 0;
    }

    bool apply_to_this_thread() const noexcept {
        return system_call(SYS_sched_setaffinity, 0, sizeof words, words.data()) == 0;
    }

    bool operator==(const CpuMask&) const = default;
};

}  // namespace likwid_auto::core
