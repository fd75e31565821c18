// The programs that start the ranks of a job, and their daemons.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>

namespace likwid_auto::core {

/// `name` is that of a program's file, without its directory.
[[nodiscard]] inline bool is_job_launcher(std::string_view name) noexcept {
    using namespace std::string_view_literals;
    static constexpr std::array launchers{"mpirun"sv,     "mpiexec"sv,         "orterun"sv,
                                          "orted"sv,      "prterun"sv,         "prte"sv,
                                          "prted"sv,      "hydra_pmi_proxy"sv, "hydra_bstrap_proxy"sv,
                                          "srun"sv,       "salloc"sv,          "sbatch"sv,
                                          "mpirun_rsh"sv, "mpispawn"sv,        "flux"sv,
                                          "flux-shell"sv, "flux-broker"sv};
    const std::string_view stem(name.data(), std::min(name.size(), name.find('.')));  // As in mpirun.openmpi.
    return std::ranges::find(launchers, stem) != launchers.end();
}

}  // namespace likwid_auto::core
