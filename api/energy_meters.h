// RAPL's energy counters, through perf_event's `power` PMU.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "config/events/host.h"
#include "counting/cpu_counters.h"

namespace likwid_auto::api {

class EnergyMeters {
public:
    static constexpr std::size_t domains = 5;  // In the order of PowerType.

    /// Opens every domain that the host has and allows, on every socket.
    explicit EnergyMeters(const config::Host& host);

    /// Returns 0 for a domain that cannot be read.
    [[nodiscard]] double joules_per_count(std::size_t domain) const { return units_.at(domain); }
    /// The running count of the socket that holds `cpu`.
    [[nodiscard]] std::optional<std::uint64_t> read(std::size_t domain, int cpu) const;

private:
    std::array<double, domains> units_{};
    std::map<int, int> socket_of_;
    /// For each domain and socket, one event for each die or core that has its own counter.
    std::array<std::map<int, std::vector<counting::OpenEvent>>, domains> counters_;
};

}  // namespace likwid_auto::api
