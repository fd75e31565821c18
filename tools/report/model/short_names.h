// Names as people read them. The formats for scripts keep the whole ones.
#pragma once

#include "tools/report/model/model.h"

namespace likwid_auto::report {

/// A name from the code, without what C++ and Fortran compilers add to it. A long one also loses its library, its outer
/// namespaces, and all of a template's arguments but the first, which is where libraries take the user's function.
[[nodiscard]] std::string short_name(std::string_view name);
/// A tag or a label stays as the user wrote it.
[[nodiscard]] std::string short_name(const profile::Site& site);

/// One for each site. They differ where the whole names do.
[[nodiscard]] std::vector<std::string> short_names(std::span<const profile::Site* const> sites);
/// One for each of the report's regions.
[[nodiscard]] std::vector<std::string> short_names(const Report& report);

/// Cuts legible names down to `width` cells, and keeps their indentation. Where cutting out the middle would make two
/// alike, it keeps the part in which they begin to differ.
[[nodiscard]] std::vector<std::string> fitted_names(const std::vector<std::string>& names, std::size_t width);

}  // namespace likwid_auto::report
