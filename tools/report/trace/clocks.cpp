#include "tools/report/trace/clocks.h"

#include "tools/report/model/wording.h"

namespace likwid_auto::report {
namespace {

/// The moments at which all ranks of a host were inside one collective call.
struct Overlap {
    double last_start_s = -HUGE_VAL;
    double first_end_s = HUGE_VAL;
};

/// What must be added to a host's clock to get that of the first host.
struct Correction {
    double offset_s = 0;
    double slope = 0;
    std::optional<double> error_s;
    bool is_measured = false;
};

struct Host {
    std::map<std::pair<std::uint64_t, std::uint64_t>, Overlap> meetings;
    std::optional<double> clock_error_s = 0;
    Correction correction;
};

/// At that time, the offset lay between these.
struct Bounds {
    double time_s, least_s, most_s;
};

/// No rank leaves a meeting before all have entered it, whichever host they are on.
std::vector<Bounds> bounds_against(const Host& host, const Host& first) {
    std::vector<Bounds> bounds;
    for (const auto& [key, own] : host.meetings) {
        const auto other = first.meetings.find(key);
        if (other == first.meetings.end()) continue;
        bounds.push_back({own.first_end_s, other->second.last_start_s - own.first_end_s,
                          other->second.first_end_s - own.last_start_s});
    }
    return bounds;
}

/// The offsets at time 0 that meet all bounds, if the clocks drift apart by `slope`. There are none if least > most.
Bounds common_range(const std::vector<Bounds>& bounds, double slope) {
    Bounds range{0, -HUGE_VAL, HUGE_VAL};
    for (const Bounds& one : bounds) {
        range.least_s = std::max(range.least_s, one.least_s - slope * one.time_s);
        range.most_s = std::min(range.most_s, one.most_s - slope * one.time_s);
    }
    return range;
}

Correction fit(const std::vector<Bounds>& bounds) {
    constexpr double steepest = 1e-3;  // Twice what NTP corrects.
    constexpr int rounds = 80;
    const auto width = [&](double slope) {
        const Bounds range = common_range(bounds, slope);
        return range.most_s - range.least_s;
    };
    double slope = 0;
    if (width(0) < 0) {
        // The width is concave in the slope, so a ternary search finds its maximum.
        double low = -steepest;
        double high = steepest;
        for (int round = 0; round < rounds; ++round) {
            const double third = (high - low) / 3;
            width(low + third) < width(high - third) ? low += third : high -= third;
        }
        slope = low;
    }
    const Bounds range = common_range(bounds, slope);
    const double error_s = (range.most_s - range.least_s) / 2;
    return {range.least_s + error_s, slope, error_s >= 0 ? std::optional(error_s) : std::nullopt, true};
}

Correction correction_for(const Host& host, const Host& first) {
    std::optional<double> system_error_s = host.clock_error_s;
    profile::add_known(system_error_s, first.clock_error_s);
    const std::vector<Bounds> bounds = bounds_against(host, first);
    if (bounds.empty()) return {.error_s = system_error_s};
    const Correction measured = fit(bounds);
    // If one host was the late one in every meeting, the bounds are wide, and the system clocks may be better.
    const bool is_vague = system_error_s && measured.error_s > system_error_s;
    return is_vague ? Correction{.error_s = system_error_s} : measured;
}

std::string describe(std::size_t hosts, std::size_t measured, std::optional<double> error_s) {
    if (hosts == 1) return "All threads are on one host's clock.";
    const std::string subject = fmt::format("The clocks of the {} hosts", hosts);
    if (!error_s) {
        return subject + " are not known to agree, so compare times only within a host. " +
               (measured + 1 == hosts ? "They drifted unevenly during the run."
                                      : "An MPI_Barrier or MPI_Allreduce of all ranks would align them.");
    }
    return fmt::format("{} agree to within {}, {}.", subject, duration_text(error_s),
                       measured == 0           ? "by the kernels' own bounds for their system clocks"
                       : measured + 1 == hosts ? "as measured at the job's collective calls"
                                               : "by the job's collective calls and the system clocks");
}

}  // namespace

Alignment align_clocks(const std::vector<Source>& sources) {
    const Source& first = *std::ranges::find_if(sources, [](const Source& one) { return one.trace.has_value(); });
    const auto start_of = [&](const Source& source) { return source.process.started_at - first.process.started_at; };
    std::map<std::string_view, Host> hosts;
    for (const Source& source : sources) {
        if (!source.trace) continue;
        Host& host = hosts[source.machine.host];
        host.clock_error_s = host.clock_error_s && source.trace->clock_error_s
                                 ? std::max(host.clock_error_s, source.trace->clock_error_s)
                                 : std::nullopt;
        for (const profile::Trace::Meeting& meeting : source.trace->meetings) {
            Overlap& overlap = host.meetings[{meeting.channel, meeting.number}];
            overlap.last_start_s = std::max(overlap.last_start_s, start_of(source) + meeting.start_s);
            overlap.first_end_s = std::min(overlap.first_end_s, start_of(source) + meeting.end_s);
        }
    }

    Alignment alignment{{}, 0.0, {}};
    std::size_t measured = 0;
    double largest_error_s = 0;
    for (auto& [name, host] : hosts) {
        if (name == first.machine.host) continue;
        host.correction = correction_for(host, hosts[first.machine.host]);
        measured += host.correction.is_measured ? 1 : 0;
        // Two hosts can be off from the first in opposite directions.
        const std::optional<double> error_s = host.correction.error_s;
        alignment.error_s = alignment.error_s && error_s
                                ? std::optional(std::max(*alignment.error_s, largest_error_s + *error_s))
                                : std::nullopt;
        largest_error_s = std::max(largest_error_s, error_s.value_or(0));
    }
    alignment.text = describe(hosts.size(), measured, alignment.error_s);

    double origin_s = HUGE_VAL;
    for (const Source& source : sources) {
        const Correction& correction = hosts[source.machine.host].correction;
        const double rate = 1 + correction.slope;
        alignment.clocks.push_back({start_of(source) * rate + correction.offset_s, rate});
        if (source.trace) origin_s = std::min(origin_s, alignment.clocks.back().start_s);
    }
    for (ProcessClock& clock : alignment.clocks) clock.start_s -= origin_s;
    return alignment;
}

}  // namespace likwid_auto::report
