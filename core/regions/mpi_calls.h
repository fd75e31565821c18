// Calls into an MPI library. They are an activity of the thread, inside a region or outside all.
#pragma once

#include "core/state/thread.h"

namespace likwid_auto::core {

/// What a call has moved, as far as its arguments tell.
struct MpiTraffic {
    static constexpr std::uint64_t unbounded = UINT64_MAX;

    std::uint64_t bytes = 0;
    Bytes known = Bytes::unknown;
    /// The most bytes whose transfer it can have waited for. For a collective in which all wait for all, it is the same
    /// on every member.
    std::uint64_t most_bytes = unbounded;
    std::uint32_t members = 1;  // Of a collective.
    std::uint64_t group = 0;    // Stands for those members, and is the same on each. 0 if unknown.
};

/// `function` is an index into mpi_functions, and `frame` is an address in the hook's stack frame. False if the call is
/// not measured, as when the MPI library makes it on behalf of another. Otherwise call end_mpi_call() after it.
[[nodiscard]] bool begin_mpi_call(std::uint16_t function, const void* caller, const void* frame) noexcept;
void end_mpi_call(const void* frame, const MpiTraffic& traffic) noexcept;
/// The same two for a poll that need not be timed, in a third of the instructions. False if it does need that.
[[nodiscard]] bool begin_counted_poll(std::uint16_t function, const void* caller, const void* frame) noexcept;
void end_counted_poll(const void* frame) noexcept;
/// As bookkeeping, for a thread that ends in the middle of a call. It does nothing if there is none.
void end_open_mpi_call(Thread& thread) noexcept;

/// Once MPI_Init has succeeded. The size is 0 if it and the rank are not known.
void mpi_initialised(std::uint32_t rank, std::uint32_t size) noexcept;

/// Set on a thread that the MPI library has started for itself. Such a thread is neither measured nor pinned.
[[gnu::tls_model("initial-exec")]] inline constinit thread_local bool is_mpi_helper = false;

[[nodiscard]] inline bool is_in_mpi_call(const Thread& thread) noexcept { return thread.mpi.since.get() != 0; }

}  // namespace likwid_auto::core
