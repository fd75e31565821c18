// A region's times as plain values, so that a test can compare all of them at once.
#pragma once

#include <ostream>
#include <vector>

#include "profile/profile.h"

namespace likwid_auto::test {

struct ThreadTimes {
    double work = 0, barrier = 0, closing = 0, lock = 0;

    bool operator==(const ThreadTimes&) const = default;
    friend std::ostream& operator<<(std::ostream& out, const ThreadTimes& times) {
        return out << times.work << ' ' << times.barrier << ' ' << times.closing << ' ' << times.lock;
    }
};

struct TeamTimes {
    double work = 0, imbalance = 0, lock = 0, fork = 0, join = 0;

    /// `join` is a part of `imbalance`.
    [[nodiscard]] double total() const { return work + imbalance + lock + fork; }
    bool operator==(const TeamTimes&) const = default;
    friend std::ostream& operator<<(std::ostream& out, const TeamTimes& times) {
        return out << times.work << ' ' << times.imbalance << ' ' << times.lock << ' ' << times.fork << ' '
                   << times.join;
    }
};

inline std::vector<ThreadTimes> thread_times(const profile::Region& region) {
    std::vector<ThreadTimes> times;
    for (const profile::ThreadRow& row : region.threads)
        times.push_back({row.seconds[core::Activity::work], row.seconds[core::Activity::barrier],
                         row.seconds[core::Activity::closing], row.seconds[core::Activity::lock]});
    return times;
}

inline TeamTimes team_times(const profile::Region& region) {
    return {region.team_s[core::Category::work], region.team_s[core::Category::imbalance],
            region.team_s[core::Category::lock], region.fork_s, region.join_s};
}

}  // namespace likwid_auto::test
