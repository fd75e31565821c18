// Tries a group's events on a machine, and lays them out for the preloaded library.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "config/events/resolver.h"
#include "config/groups/groups.h"
#include "config/plan/batches.h"
#include "config/plan/planner.h"

namespace likwid_auto::config {

class GroupPlanner {
public:
    /// Socket-wide events cover the sockets of `cpus`.
    GroupPlanner(const Host& host, std::vector<int> cpus, const Settings& settings = {});

    /// Why no event at all can be counted. Empty if some can.
    [[nodiscard]] const std::string& denial() const { return denial_; }

    /// Appends the group to the plan, which must have room, and returns it with each event's outcome.
    /// Every counter that it opens is closed again before it returns.
    profile::Group add(const GroupDefinition& definition, core::Plan& plan);

    [[nodiscard]] const Batches& batches() const { return batches_; }

private:
    std::string add_socket_counters(const ResolvedEvent& event, std::size_t column, core::Plan& plan);
    /// The socket of `cpu`, if the program may run on that socket.
    std::optional<int> socket_if_used(int cpu);

    Host host_;
    std::vector<int> cpus_;
    EventResolver resolver_;
    std::string denial_;
    Batches batches_;
    std::map<int, std::optional<int>> sockets_;
};

/// Fills the groups and socket counters of `planned.plan`, its `perf_available`, and `planned.groups`, from
/// `planned.settings`. Adds to `planned`'s messages. Socket-wide events cover the sockets of `cpus`.
void plan_events(Planned& planned, const std::vector<int>& cpus, const Host& host = this_host());

}  // namespace likwid_auto::config
