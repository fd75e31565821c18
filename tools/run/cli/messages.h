// The launcher's own lines, which go to stderr so that stdout holds only the program's output and the report.
#pragma once

#include <iostream>
#include <string_view>

#include "support/unicode.h"

namespace likwid_auto::run {

inline constexpr int bad_usage = 2;

inline void say(std::string_view message) { std::cerr << "likwid-auto: " + legible(message) + '\n'; }

}  // namespace likwid_auto::run
