// The stored MPI calls of one rank. The report works out its waits when it has the other ranks' too.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/record/mpi_entries.h"

namespace likwid_auto::profile {

/// The calls of one function from one line.
struct MpiCalls {
    std::string function;  // "MPI_Allreduce", from any binding.
    std::string caller;    // "dot (cg.c:88)". Empty if unknown.
    std::string file{};
    int line = 0;
    std::uint64_t calls = 0;
    double time_s = 0;
    std::uint64_t bytes = 0;
    core::Bytes bytes_known = core::Bytes::exact;
    // Without the other ranks, the wait for a later one is known to lie between these two.
    double least_wait_s = 0;
    double most_wait_s = 0;
    bool estimated = false;  // Only a random share of them was timed.

    void add(const MpiCalls& more) {
        calls += more.calls;
        time_s += more.time_s;
        bytes += more.bytes;
        bytes_known = std::max(bytes_known, more.bytes_known);
        least_wait_s += more.least_wait_s;
        most_wait_s += more.most_wait_s;
        estimated = estimated || more.estimated;
    }

    [[nodiscard]] bool starts_or_ends_mpi() const {
        return function == "MPI_Init" || function == "MPI_Init_thread" || function == "MPI_Finalize";
    }
};

/// Those of them that are on one channel, or on none.
struct MpiRow : MpiCalls {
    std::uint32_t channel = 0;  // From 1 in Mpi::channels, or 0.
};

/// See core::MpiChannel.
struct MpiChannel {
    struct Kept {
        std::uint64_t number = 0;
        std::uint64_t duration_ns = 0;
    };

    std::uint64_t id = 0;
    std::uint32_t members = 0;
    std::uint64_t calls = 0;
    bool overlapped = false;
    std::vector<Kept> kept;  // Members keep a call in the same place.
};

/// A call that was under way when the profile was written. Its time so far is in the rows too.
struct OpenMpiCall {
    std::string function;
    std::string caller;
    std::optional<int> context;
    double time_s = 0;
};

struct Mpi {
    int rank = 0;
    int size = 0;             // Of MPI_COMM_WORLD. 0: this and the rank are not known.
    bool was_paused = false;  // Calls that began in a pause are left out.
    // The time in calls outside teams of two or more, and that during which any member of such a team was in one.
    double main_thread_s = 0;
    double other_threads_s = 0;
    double teams_s = 0;
    std::vector<MpiRow> rows;
    std::vector<MpiChannel> channels;
    std::vector<OpenMpiCall> open_calls;
};

}  // namespace likwid_auto::profile
