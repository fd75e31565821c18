// Messages on the application's stderr, which it may close or give to a file of its own.
#pragma once

#include <initializer_list>
#include <string_view>

#include "core/base/text_buffer.h"

namespace likwid_auto::core {

/// Remembers which file stderr is. We write to no other.
void recognise_stderr() noexcept;

/// Keeps a copy of stderr, for programs that close it before we are done. Holding a pipe would keep its reader
/// waiting, so for a pipe this happens only once the process is `exiting`.
void keep_stderr(bool exiting) noexcept;
void release_stderr() noexcept;

/// Drops all messages while it is on. Returns whether it was.
bool mute_messages(bool on) noexcept;

/// Writes whole lines as they are. They are dropped if writing would block, and in a sandbox.
void print_lines(std::string_view lines) noexcept;

using Message = TextBuffer<1023>;

/// Joins the parts. Control characters become '?', and an overlong part is cut.
[[nodiscard]] Message compose(std::initializer_list<std::string_view> parts) noexcept;

/// Writes one line that starts with our name.
void print_message(const Message& message) noexcept;

/// An errno value's description, untranslated.
[[nodiscard]] std::string_view describe_error(int error) noexcept;

}  // namespace likwid_auto::core
