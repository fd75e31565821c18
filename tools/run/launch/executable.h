// What a program's file says of it.
#pragma once

#include <cstdint>
#include <string>

namespace likwid_auto::run {

struct Executable {
    bool elf = false;
    bool is_32_bit = false;
    bool dynamic = false;
    bool calls_openmp = false;
    bool contains_openmp = false;
    bool links_mpi = false;
    /// It has a weak reference to a function that we time, or holds such a function's name, as for dlsym.
    bool probes_mpi = false;
};

/// Where the shell would find the command, or else the command itself.
[[nodiscard]] std::string find_on_path(const std::string& command);

/// These take a while to read in a large file. `probes_mpi` needs the constants, and `contains_openmp` all symbols.
enum class Also : std::uint8_t { nothing, constants, all_symbols };
[[nodiscard]] Executable inspect(const std::string& file, Also also);

}  // namespace likwid_auto::run
