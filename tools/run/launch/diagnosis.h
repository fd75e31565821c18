// Why a command showed no region, as far as its file can tell.
#pragma once

#include <string>

namespace likwid_auto::run {

/// How much of the command the preloaded library saw.
enum class Seen : unsigned char { nothing, program, threads };

/// The cause and the remedy. Empty if nothing is amiss, as for a program of plain threads.
[[nodiscard]] std::string why_no_region(const std::string& command, Seen seen);

}  // namespace likwid_auto::run
