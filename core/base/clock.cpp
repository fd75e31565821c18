#include "core/base/clock.h"

#include <sys/auxv.h>
#if defined(__x86_64__)
#include <cpuid.h>
#endif

#include "core/base/elf_image.h"
#include "core/base/kernel_call.h"

namespace likwid_auto::core {
namespace {

constinit bool cpu_counter_forbidden = false;
constinit ClockAnchor last_from_cpu;  // Zeros unless ticks came from the CPU's counter and no longer do.
constinit double last_ns_per_tick = 1;

int ask_kernel(clockid_t clock, timespec* now) {
    return static_cast<int>(kernel_call(SYS_clock_gettime, clock, to_register(now)));
}

int find_clock_and_read(clockid_t clock, timespec* now) {
#if defined(__x86_64__)
    constexpr std::string_view name = "__vdso_clock_gettime";
#else
    constexpr std::string_view name = "__kernel_clock_gettime";
#endif
    const std::uintptr_t vdso = getauxval(AT_SYSINFO_EHDR);
    void* found = vdso == 0 ? nullptr : ElfImage(describe_mapped_elf(vdso)).find_definition(name);
    read_clock = found == nullptr ? ask_kernel : reinterpret_cast<ClockFunction*>(found);
    return read_clock.load()(clock, now);
}

}  // namespace

constinit std::atomic<ClockFunction*> read_clock{find_clock_and_read};

std::uint64_t ticks_from_clock() noexcept {
    if (last_from_cpu.ticks == 0) return clock_ns();
    const auto since_ns = static_cast<double>(elapsed(last_from_cpu.ns, clock_ns()));
    return last_from_cpu.ticks + static_cast<std::uint64_t>(since_ns / last_ns_per_tick);
}

void stop_reading_cpu_counter(const ClockAnchor* first) noexcept {
    if (first != nullptr && ticks_from_cpu) {
        last_ns_per_tick = first->ns_per_tick();
        last_from_cpu = ClockAnchor::now();
    }
    cpu_counter_forbidden = true;
    read_clock = ask_kernel;  // The vDSO reads the counter too.
    ticks_from_cpu = false;
}

void choose_tick_source() noexcept {
    ticks_from_cpu = cpu_has_steady_counter();
    last_from_cpu = {};
    last_ns_per_tick = 1;
}

bool cpu_has_steady_counter() noexcept {
    if (cpu_counter_forbidden) return false;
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

bool cpu_is_virtual() noexcept {
#if defined(__x86_64__)
    constexpr unsigned hypervisor = 1U << 31;
    unsigned unused = 0;
    unsigned features = 0;
    return __get_cpuid(1, &unused, &unused, &features, &unused) != 0 && (features & hypervisor) != 0;
#else
    return false;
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
    if (!ticks_from_cpu) return last_ns_per_tick;
    const ClockAnchor later = now();
    return static_cast<double>(elapsed(ns, later.ns)) / static_cast<double>(elapsed(ticks, later.ticks) | 1);
}

}  // namespace likwid_auto::core
