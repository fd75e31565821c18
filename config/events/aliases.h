// The shipped tables that give LIKWID's event names an encoding.
#pragma once

#include <string>
#include <vector>

#include "config/machine/architecture.h"

namespace likwid_auto::config {

struct Alias {
    std::string name;
    std::string target;       // The event in perf's syntax. "zero" always reads 0, and "none" cannot be counted.
    std::string kernel_name;  // Its name in the Linux kernel's event tables, which perf uses. May be empty.
    bool documented = true;   // The vendor's tables have its code.
    bool on_p_cores = false;  // The E cores of this hybrid CPU lack it.
};

/// The tables of all the architecture's families, most specific first. Throws InputError.
[[nodiscard]] std::vector<Alias> load_aliases(const Architecture& architecture);

}  // namespace likwid_auto::config
