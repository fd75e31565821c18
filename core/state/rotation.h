// Shares a region's calls between the groups, so that one run yields them all.
#pragma once

#include "core/state/thread.h"

namespace likwid_auto::core {

/// The group for a region's call number `call`, whose previous call took `last_ticks`.
[[nodiscard]] inline std::uint8_t rotate_groups(const Thread& thread, std::uint64_t call,
                                                std::uint64_t last_ticks) noexcept {
    const Process& process = *thread.process;
    const std::uint32_t groups = process.plan.group_count;
    if (thread.instruments.competing_groups == 0) return static_cast<std::uint8_t>(call % groups);
    // Taking the PMU from an enclosing region would turn its counts into estimates.
    if (const Meter* holder = thread.pmu_holder()) return holder->group();
    // A change of hardware group costs system calls. Once each has had some calls, short regions all change together,
    // every 10 ms.
    constexpr std::uint64_t first_rounds = 16;
    const bool by_call = call < first_rounds * groups || last_ticks > 2000 * process.ticks_per_microsecond;
    return static_cast<std::uint8_t>((by_call ? call : ticks() / (10'000 * process.ticks_per_microsecond)) % groups);
}

}  // namespace likwid_auto::core
