// The shipped tables that give LIKWID's event names an encoding.
#pragma once

#include <string>
#include <vector>

#include "config/machine/architecture.h"

namespace likwid_auto::config {

struct Alias {
    std::string name;
    std::string target;       // The event in perf's syntax, or "zero" for a placeholder that always reads 0.
    std::string kernel_name;  // Its name in the Linux kernel's event tables, which perf uses. May be empty.
};

/// The tables of all the architecture's families, most specific first. Throws InputError.
[[nodiscard]] std::vector<Alias> load_aliases(const Architecture& architecture);

}  // namespace likwid_auto::config
