#include "core/base/clock.h"

#if defined(__x86_64__)
#include <cpuid.h>
#endif

namespace likwid_auto::core {

bool cpu_has_steady_counter() noexcept {
#if defined(__x86_64__)
    constexpr unsigned power_management_leaf = 0x80000007;
    constexpr unsigned invariant_tsc = 1U << 8;
    unsigned unused = 0;
    unsigned features = 0;
    return __get_cpuid(power_management_leaf, &unused, &unused, &unused, &features) != 0 &&
           (features & invariant_tsc) != 0;
#else
    return true;
#endif
}

ClockAnchor ClockAnchor::now() noexcept {
    // An interrupt between the two readings would skew every later conversion, so we keep the best of three tries.
    ClockAnchor best;
    std::uint64_t narrowest = UINT64_MAX;
    for (int attempt = 0; attempt < 3; ++attempt) {
        const std::uint64_t before = core::ticks();
        const std::uint64_t ns = clock_ns();
        const std::uint64_t width = elapsed(before, core::ticks());
        if (width < narrowest) {
            narrowest = width;
            best = {before + width / 2, ns};
        }
    }
    return best;
}

double ClockAnchor::ns_per_tick() const noexcept {
    if (!ticks_from_cpu) return 1;
    const ClockAnchor later = now();
    return static_cast<double>(elapsed(ns, later.ns)) / static_cast<double>(elapsed(ticks, later.ticks) | 1);
}

}  // namespace likwid_auto::core
