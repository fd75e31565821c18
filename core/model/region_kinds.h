// The kinds of region, and all that the core, the collector and the report need to know of each.
#pragma once

#include <cstdint>
#include <string_view>

#include "core/model/enum_array.h"

namespace likwid_auto::core {

/// The listeners' API has these numbers too, so add new kinds at the end.
enum class RegionKind : std::uint8_t { program, parallel, marker, thread, gpu, kernel, count };

/// Where a region's name comes from: the command line, the symbols at an address, or text that the program gave.
enum class NamedBy : std::uint8_t { command, code, tag };

/// What a region's calls and wall time are.
enum class TimedBy : std::uint8_t {
    run,             // One call, as long as the process.
    launches,        // The launches of a team.
    busiest_thread,  // Each thread makes its own calls, and the region has the largest totals.
    lifetimes,       // One call for each thread, and the time during which any of them lived.
    devices,         // Like busiest_thread, with a row for each GPU.
};

struct RegionKindInfo {
    RegionKind id;
    NamedBy named_by;
    TimedBy timed_by;
    bool splits_waits;  // Its rows tell work from waits. Otherwise their waits are unknown.
    std::string_view name;

    [[nodiscard]] constexpr bool is_team() const noexcept { return timed_by == TimedBy::launches; }
    [[nodiscard]] constexpr bool on_device() const noexcept { return timed_by == TimedBy::devices; }
    /// A whole life is stored once for each group of events. Other regions divide their calls between the groups.
    [[nodiscard]] constexpr bool is_whole_life() const noexcept {
        return timed_by == TimedBy::run || timed_by == TimedBy::lifetimes;
    }
};

inline constexpr EnumArray<RegionKind, RegionKindInfo> region_kinds{{{
    {RegionKind::program, NamedBy::command, TimedBy::run, false, "program"},
    {RegionKind::parallel, NamedBy::code, TimedBy::launches, true, "parallel"},
    {RegionKind::marker, NamedBy::tag, TimedBy::busiest_thread, false, "marker"},
    {RegionKind::thread, NamedBy::code, TimedBy::lifetimes, true, "thread"},
    {RegionKind::gpu, NamedBy::tag, TimedBy::devices, false, "gpu"},
    {RegionKind::kernel, NamedBy::tag, TimedBy::busiest_thread, false, "kernel"},  // Of Kokkos.
}}};
static_assert(is_complete(region_kinds), "each RegionKind needs a whole row in `region_kinds`");

}  // namespace likwid_auto::core
