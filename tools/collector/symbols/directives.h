// The OpenMP directives in a source file. GCC compiles a static loop and `master` without any call to the runtime, and
// gives many of its calls the line of a statement nearby, so only the source can tell these things.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "core/model/construct_kinds.h"

namespace likwid_auto::collector {

struct Directive {
    int line = 0;
    std::optional<core::ConstructKind> kind;  // `stretch` stands for `barrier`. Empty for a plain `parallel`.
    bool starts_team = false;
    bool is_static = false;  // A loop with a static schedule, or with none.
    bool has_barrier = false;
};

/// In the order of their lines: those that start a team, share out work, wait or make tasks. It reads C, C++ and both
/// forms of Fortran, and runs no preprocessor.
[[nodiscard]] std::vector<Directive> find_directives(std::string_view source);

}  // namespace likwid_auto::collector
