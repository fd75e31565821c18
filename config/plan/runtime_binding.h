// Whether the user has told the OpenMP runtime to pin its threads.
#pragma once

#include <array>
#include <string>

#include "config/settings/settings_reader.h"
#include "core/record/plan.h"

namespace likwid_auto::config {

inline constexpr std::array binding_variables{"OMP_PLACES", "OMP_PROC_BIND", "GOMP_CPU_AFFINITY", "KMP_AFFINITY"};

/// The variable that makes all of these runtimes pin. Empty if there is no runtime, or if one of them will not pin.
[[nodiscard]] std::string runtime_binding(const Variables& variables, core::Runtimes runtimes);

}  // namespace likwid_auto::config
