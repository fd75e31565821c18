// Writes a message to a descriptor of the application's, which nobody may be reading until the program has ended.
#pragma once

#include <string_view>

namespace likwid_auto::core {

/// What would block is dropped. It raises no signal, and changes none of the descriptor's flags.
void write_without_blocking(int fd, std::string_view text) noexcept;

}  // namespace likwid_auto::core
