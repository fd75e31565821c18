// What a profile says of its trace: the names and the clock for the events in the file beside it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace likwid_auto::profile {

struct Trace {
    struct Context {
        std::uint32_t parent = 0;  // An earlier one, or 0.
        bool is_team = false;
    };

    struct MpiPlace {
        std::string function;
        std::string caller;
    };

    /// A collective of all ranks that none leaves before all have entered. Its times are since the process's start.
    struct Meeting {
        std::uint64_t channel = 0;  // These two are the same on every rank.
        std::uint64_t number = 0;
        double start_s = 0;
        double end_s = 0;
    };

    double start_s = 0;  // From the start of the process to tick 0.
    double seconds_per_tick = 0;
    std::optional<double> clock_error_s;  // The kernel's bound for the system clock. Empty unless that is synchronised.
    std::uint64_t events = 0;             // Those that were kept.
    std::uint64_t dropped = 0;

    // Events refer to these three by numbers from 1. A context may have no region in the profile.
    std::vector<Context> contexts;
    std::vector<std::string> constructs;  // Only tasks and waits have their names here.
    std::vector<MpiPlace> mpi_places;

    std::vector<Meeting> meetings;
};

}  // namespace likwid_auto::profile
