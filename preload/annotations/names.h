// Lasting copies of the names that a program registers, for it to refer to later.
#pragma once

#include <cstdint>
#include <string_view>

namespace likwid_auto::preload {

/// From 1. Equal names get one number. 0 for a null pointer, or if there is no room.
[[nodiscard]] std::uint32_t register_name(std::string_view name) noexcept;
/// Empty for any number that the first has not given.
[[nodiscard]] std::string_view registered_name(std::uint64_t number) noexcept;

}  // namespace likwid_auto::preload
