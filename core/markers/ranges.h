// Named ranges of other interfaces, such as Kokkos' and NVTX's. Unlike LIKWID's markers, their end does not repeat the
// name, and one may begin inside another of the same name. The outer one then has the time, and the inner is left out.
#pragma once

#include <string_view>

#include "core/model/region_kinds.h"

namespace likwid_auto::core {

/// `key` stands for a stack of ranges, or for one range. These two return how many others with that key are open on the
/// thread, and the second returns -1 if it has found none to end.
int begin_range(RegionKind kind, std::string_view name, std::uint64_t key) noexcept;
int end_range(std::uint64_t key) noexcept;

/// For a range that may end on any thread. Only one that ends where it began is measured. The result is for the end.
[[nodiscard]] std::uint64_t begin_free_range(std::string_view name) noexcept;
void end_free_range(std::uint64_t id) noexcept;

}  // namespace likwid_auto::core
