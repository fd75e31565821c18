// The calling frames of a region.
#pragma once

#include <span>

namespace likwid_auto::core {

/// Fills `callers` with return addresses, innermost first, and returns the filled part. Frames of ours and of
/// OpenMP runtimes are left out.
///
/// This uses GCC's unwinder, linked in and hidden. libunwind is not safe here: it opens a pipe on the two lowest
/// free descriptors and goes on reading and writing those numbers, whatever the application has since put there.
[[nodiscard]] std::span<const void* const> capture_callers(std::span<const void*> callers) noexcept;

}  // namespace likwid_auto::core
