// The table of MPI functions. The record refers to them by their place in it, and a profile by name.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace likwid_auto::core {

/// What a function does, which decides how its wait for a later rank is told from its transfer.
enum class MpiRole : std::uint8_t {
    init,
    finalize,
    all_wait,   // A collective that no rank leaves before all have entered.
    some_wait,  // It waits for some of the other ranks, or for none.
    local,      // This and the next two never wait for another rank.
    starts,     // Its last argument gets a request.
    prepares,   // The same for a persistent request, which moves no data yet.
    polls,
    frees,  // Its first argument points to a communicator that it ends.
    other,
};

/// Which arguments describe a call's data: see preload/mpi/traffic.cpp.
// clang-format off
enum class MpiData : std::uint8_t {
    none, unknown, request, requests,
    send, receive, posted, matched, sendrecv, access, read, read_at, write, write_at,
    barrier, bcast, reduce, allreduce, gather, gatherv, scatter, scatterv, allgather, allgatherv, alltoall, alltoallv,
    reduce_scatter, reduce_scatter_block,
};
// clang-format on

struct MpiFunction {
    std::array<char, 29> text;  // Not a pointer, which every process would have to relocate.
    std::uint8_t arguments;
    MpiRole role;
    MpiData data;

    /// Without "MPI_".
    [[nodiscard]] constexpr std::string_view name() const noexcept { return text.data(); }
    [[nodiscard]] constexpr bool is_local() const noexcept {
        return role == MpiRole::local || role == MpiRole::starts || role == MpiRole::prepares;
    }
};

#define MPI_PLAIN(name, lower, arguments, role, data) MpiFunction{{#name}, arguments, MpiRole::role, MpiData::data},
#define MPI_LARGE MPI_PLAIN
inline constexpr std::array mpi_functions{
#include "core/model/mpi_functions.inc"
};
#undef MPI_LARGE
#undef MPI_PLAIN

}  // namespace likwid_auto::core
