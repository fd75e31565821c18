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

/// The same without any lock of the loader's. Empty where the unwinder needs one, as before glibc 2.35 or GCC 12.
[[nodiscard]] std::span<const void* const> capture_callers_without_lock(std::span<const void*> callers) noexcept;

/// Whether a function that has unwind information starts here.
[[nodiscard]] bool is_function_entry(const void* address) noexcept;

}  // namespace likwid_auto::core
