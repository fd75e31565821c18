// Kokkos' tool interface. Kernels become regions of their own kind, and its regions and sections become markers.
#include "core/base/export.h"
#include "core/base/table.h"
#include "core/base/text_buffer.h"
#include "core/markers/ranges.h"
#include "preload/annotations/names.h"
#include "preload/likwid/tags.h"

namespace likwid_auto::preload {
namespace {

// Only their addresses matter, as the keys of two stacks of ranges. A section's key is its number.
constinit char kokkos_kernels = 0;
constinit char kokkos_regions = 0;

/// The top byte of a device's id is its type: Serial, OpenMP, CUDA, HIP, OpenMP target, HPX, Threads and so on.
bool runs_on_host(std::uint32_t device) noexcept {
    const std::uint32_t type = device >> 24;
    return type <= 1 || type == 6;
}

void begin_kernel(const char* label, std::uint32_t device, std::uint64_t* id) noexcept {
    if (id != nullptr) *id = 0;
    const std::uint64_t key = core::word(&kokkos_kernels);
    if (runs_on_host(device) || label == nullptr) {
        core::begin_range(core::RegionKind::kernel, c_text(label), key);
        return;
    }
    // We add no fence, so the kernel may still be running when its call ends.
    constexpr std::size_t longest_label = 500;
    core::TextBuffer<longest_label + 11> name;
    name << std::string_view(label, strnlen(label, longest_label)) << " (launch)";
    core::begin_range(core::RegionKind::kernel, name.view(), key);
}

void end_kernel() noexcept { core::end_range(core::word(&kokkos_kernels)); }

}  // namespace

#define KOKKOS_KERNEL(pattern)                                                                                    \
    LIKWID_AUTO_EXPORT void kokkosp_begin_##pattern(const char* label, std::uint32_t device, std::uint64_t* id) { \
        begin_kernel(label, device, id);                                                                          \
    }                                                                                                             \
    LIKWID_AUTO_EXPORT void kokkosp_end_##pattern(std::uint64_t) { end_kernel(); }

extern "C" {

KOKKOS_KERNEL(parallel_for)
KOKKOS_KERNEL(parallel_reduce)
KOKKOS_KERNEL(parallel_scan)

LIKWID_AUTO_EXPORT void kokkosp_push_profile_region(const char* name) {
    core::begin_range(core::RegionKind::marker, c_text(name), core::word(&kokkos_regions));
}
LIKWID_AUTO_EXPORT void kokkosp_pop_profile_region() { core::end_range(core::word(&kokkos_regions)); }

LIKWID_AUTO_EXPORT void kokkosp_create_profile_section(const char* name, std::uint32_t* section) {
    *section = register_name(c_text(name));
}
LIKWID_AUTO_EXPORT void kokkosp_start_profile_section(std::uint32_t section) {
    core::begin_range(core::RegionKind::marker, registered_name(section), section);
}
LIKWID_AUTO_EXPORT void kokkosp_stop_profile_section(std::uint32_t section) { core::end_range(section); }

/// The first of the settings is `requires_global_fencing`. Kokkos would otherwise fence around every kernel.
LIKWID_AUTO_EXPORT void kokkosp_request_tool_settings(std::uint32_t count, bool* settings) {
    if (count > 0) settings[0] = false;
}

}  // extern "C"

}  // namespace likwid_auto::preload
