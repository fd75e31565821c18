// What GPU markers put in the record.
#pragma once

#include <array>
#include <string_view>

#include "core/record/row.h"

namespace likwid_auto::core {

/// Each count of transfers is followed by their bytes.
enum class GpuEvent : std::uint8_t {
    kernel_launches,
    busy_seconds,
    energy_joules,
    copies_to_device,
    bytes_to_device,
    copies_to_host,
    bytes_to_host,
    copies_on_device,
    bytes_on_device,
    copies_to_peer,
    bytes_to_peer,
    memsets,
    bytes_set,
    unavailable,  // Stands for any other event that is asked for.
};

inline constexpr auto gpu_event_names =
    std::to_array<std::string_view>({"kernel-launches", "busy-seconds", "energy-joules", "copies-to-device",
                                     "bytes-to-device", "copies-to-host", "bytes-to-host", "copies-on-device",
                                     "bytes-on-device", "copies-to-peer", "bytes-to-peer", "memsets", "bytes-set"});
static_assert(gpu_event_names.size() == static_cast<std::size_t>(GpuEvent::unavailable));

inline constexpr std::string_view gpu_event_unavailable =
    "GPU hardware metrics are not measured, only the events of the group ACTIVITY; use Nsight Compute for them";

/// One region on one device. In a row's key, `context` is the tag's number and `thread` is the device.
struct GpuTotals {
    std::uint64_t calls = 0;
    std::uint64_t wall_ns = 0;
    std::array<double, gpu_event_names.size()> values{};  // NaN where unknown.
    double busy_coverage = 1;                             // Each coverage is below 1 if that value is an estimate.
    double energy_coverage = 1;
    std::uint8_t wanted = 0;     // The device did work for the region, or the user named it.
    std::uint8_t unsettled = 0;  // Work was launched, and may not have been reported yet.

    [[nodiscard]] double& operator[](GpuEvent event) noexcept { return values[static_cast<std::size_t>(event)]; }
    [[nodiscard]] double operator[](GpuEvent event) const noexcept { return values[static_cast<std::size_t>(event)]; }
};

using GpuRow = Row<GpuTotals>;

/// A column belongs to the group before it. Groups are numbered from 0, and tags from 1.
enum class GpuText : std::uint8_t { file, group, column, tag };

/// Followed by its text.
struct GpuTextEntry {
    EntryHeader header;
    std::uint32_t text_bytes = 0;
    GpuText role{};
    GpuEvent event = GpuEvent::unavailable;  // Of a column.
};

}  // namespace likwid_auto::core
