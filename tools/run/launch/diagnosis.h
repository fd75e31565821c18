// Explains why a command showed no region, by inspecting its executable.
#pragma once

#include <string>

namespace likwid_auto::run {

/// What the run left behind: no profile at all, a profile with only the program's row, or one with threads too.
enum class Found : unsigned char { nothing, program, threads };

/// The cause and the remedy. Empty if nothing is amiss, as for a program of plain threads.
[[nodiscard]] std::string why_no_region(const std::string& command, Found found);

}  // namespace likwid_auto::run
