#include "gpu/busy_time.h"

#include <algorithm>

namespace likwid_auto::gpu {

void BusyTime::add(std::uint64_t start_ns, std::uint64_t end_ns, std::vector<Interval>& gained) {
    if (start_ns < forgotten_end_ns_) {
        add_exactly(start_ns, std::min(end_ns, forgotten_start_ns_), gained);
        add_among_forgotten(std::max(start_ns, forgotten_start_ns_), std::min(end_ns, forgotten_end_ns_), gained);
    }
    add_exactly(std::max(start_ns, forgotten_end_ns_), end_ns, gained);
    while (ends_.size() > most_intervals_) forget_earliest();
}

void BusyTime::add_exactly(std::uint64_t start_ns, std::uint64_t end_ns, std::vector<Interval>& gained) {
    if (start_ns >= end_ns) return;
    const auto gain = [&](std::uint64_t from_ns, std::uint64_t to_ns) {
        if (from_ns >= to_ns) return;
        gained.push_back({from_ns, to_ns});
        exact_ns_ += to_ns - from_ns;
    };
    auto next = ends_.upper_bound(start_ns);
    if (next != ends_.begin() && std::prev(next)->second >= start_ns) --next;
    std::uint64_t reached_ns = start_ns;
    for (; next != ends_.end() && next->first <= end_ns; next = ends_.erase(next)) {
        gain(reached_ns, next->first);
        start_ns = std::min(start_ns, next->first);
        reached_ns = std::max(reached_ns, next->second);
    }
    gain(reached_ns, end_ns);
    ends_.emplace_hint(next, start_ns, std::max(reached_ns, end_ns));
}

void BusyTime::add_among_forgotten(std::uint64_t start_ns, std::uint64_t end_ns, std::vector<Interval>& gained) {
    if (start_ns >= end_ns) return;
    const double idle = 1 - forgotten_covered_ns_ / static_cast<double>(forgotten_end_ns_ - forgotten_start_ns_);
    if (idle <= 0) return;
    const double new_ns = idle * static_cast<double>(end_ns - start_ns);
    gained.push_back({start_ns, end_ns, idle});
    estimated_ns_ += new_ns;
    forgotten_covered_ns_ += new_ns;
}

void BusyTime::forget_earliest() {
    const auto [start_ns, end_ns] = *ends_.begin();
    ends_.erase(ends_.begin());
    forgotten_start_ns_ = forgotten_end_ns_ == 0 ? start_ns : std::min(forgotten_start_ns_, start_ns);
    forgotten_end_ns_ = std::max(forgotten_end_ns_, end_ns);
    forgotten_covered_ns_ += static_cast<double>(end_ns - start_ns);
    // The forgotten span has grown, and may now contain intervals that arrived late. Forget those too.
    while (!ends_.empty() && ends_.begin()->first < forgotten_end_ns_) {
        forgotten_covered_ns_ += static_cast<double>(ends_.begin()->second - ends_.begin()->first);
        ends_.erase(ends_.begin());
    }
}

double BusyTime::coverage() const {
    const auto exact_ns = static_cast<double>(exact_ns_);
    return estimated_ns_ == 0 ? 1 : exact_ns / (exact_ns + estimated_ns_);
}

}  // namespace likwid_auto::gpu
