// From a linker's symbol to the name that the programmer wrote.
#pragma once

#include <string>
#include <string_view>

namespace likwid_auto::collector {

/// Without parameters, return type and the compiler's suffixes. An outlined region gets its parent's name, or none
/// if the compiler did not keep that.
[[nodiscard]] std::string function_name(std::string_view symbol, bool fortran = false);

}  // namespace likwid_auto::collector
