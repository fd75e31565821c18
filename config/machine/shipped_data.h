// The shipped data: the CPUs, the event tables and the groups.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace likwid_auto::config {

/// share/likwid-auto, found relative to the program or library that holds this code.
[[nodiscard]] std::filesystem::path data_directory();

/// The lines of a table in that directory, without blank ones and comments. None if there is no such file.
[[nodiscard]] std::vector<std::string> table_lines(const std::filesystem::path& name);

}  // namespace likwid_auto::config
