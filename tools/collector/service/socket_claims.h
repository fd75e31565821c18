// All processes on a socket see the same traffic, and take turns on the few registers that count it. So that the
// counts do not dwindle as ranks are added, one rank of a job counts for each socket.
#pragma once

#include <cstdint>
#include <filesystem>

#include "config/plan/planner.h"

namespace likwid_auto::collector {

/// Holds this process's claims until it is destroyed.
class SocketClaims {
public:
    /// `meeting_place` is a file or directory that all ranks on this machine can open. It is locked, not changed.
    explicit SocketClaims(std::filesystem::path meeting_place = "/sys/bus/event_source/devices")
        : meeting_place_(std::move(meeting_place)) {}
    ~SocketClaims();
    SocketClaims(const SocketClaims&) = delete;
    SocketClaims& operator=(const SocketClaims&) = delete;

    /// Claims each socket that no other rank of `job` counts for, and marks the plan's other counters as left to that
    /// rank. Rank 0 always counts, since it may print a report of its own.
    void settle(config::Planned& planned, std::uint64_t job);

private:
    /// Returns the rank that counts for `key`.
    int claim(std::uint64_t key, int rank);

    std::filesystem::path meeting_place_;
    int descriptor_ = -1;
};

}  // namespace likwid_auto::collector
