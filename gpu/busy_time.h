// The length of a union of intervals that arrive in any order, in bounded memory.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

namespace likwid_auto::gpu {

/// A span of time that was newly added to the union.
struct Interval {
    std::uint64_t start_ns = 0;
    std::uint64_t end_ns = 0;
    double share = 1;  // The fraction of it that is new. Below 1 only where that is an estimate.
};

class BusyTime {
public:
    /// The result is exact unless an interval arrives after `most_intervals` separate ones that began later.
    explicit BusyTime(std::size_t most_intervals = std::size_t{1} << 15) : most_intervals_(most_intervals) {}

    /// Appends the parts that were not covered yet to `gained`.
    void add(std::uint64_t start_ns, std::uint64_t end_ns, std::vector<Interval>& gained);

    [[nodiscard]] double seconds() const { return (static_cast<double>(exact_ns_) + estimated_ns_) * 1e-9; }
    /// The share of seconds() that is not an estimate.
    [[nodiscard]] double coverage() const;

private:
    void add_exactly(std::uint64_t start_ns, std::uint64_t end_ns, std::vector<Interval>& gained);
    void add_among_forgotten(std::uint64_t start_ns, std::uint64_t end_ns, std::vector<Interval>& gained);
    void forget_earliest();

    std::size_t most_intervals_;
    std::map<std::uint64_t, std::uint64_t> ends_;  // Maps each interval's start to its end. No two intervals touch.
    std::uint64_t exact_ns_ = 0;
    double estimated_ns_ = 0;
    // The earliest intervals are dropped to bound memory. Only the span that they lay in, and how much of it they
    // covered, are kept.
    std::uint64_t forgotten_start_ns_ = 0;
    std::uint64_t forgotten_end_ns_ = 0;
    double forgotten_covered_ns_ = 0;
};

}  // namespace likwid_auto::gpu
