// What the samples add to findings.
#include <cmath>
#include <map>

#include "tools/report/findings/rules.h"
#include "tools/report/model/hot_wording.h"
#include "tools/report/model/short_names.h"

namespace likwid_auto::report {
namespace {

constexpr std::uint64_t least_samples_in_function = 10;

std::string vectorisation_advice(const profile::Loop& loop) {
    const std::map<std::string_view, std::string_view> flags{{"gcc", "-fopt-info-vec-missed"},
                                                             {"clang", "-Rpass-analysis=loop-vectorize"},
                                                             {"intel", "-qopt-report=3"},
                                                             {"nvhpc", "-Minfo=vect"}};
    const auto flag = flags.find(loop.compiler);
    return fmt::format("Build its file with -O3 {}; the compiler then vectorises it, or says why not.{}",
                       flag == flags.end() ? "and the vectorisation report" : flag->second,
                       loop.sums ? " A sum also needs leave to be reordered, as by a simd reduction." : "");
}

/// A vector loop leaves its last iterations to a scalar one, with the same lines.
bool has_vector_twin(const MergedSamples& samples, const HotSpot& spot, const HotLoop& scalar) {
    return std::ranges::any_of(spot.loops, [&](const HotLoop& other) {
        return samples.loops[other.loop - 1].vector_bits > 64 &&
               std::ranges::count(other.lines, scalar.lines.front().frame, &HotLine::frame) != 0;
    });
}

/// "~74% in flux (flux.c:12)". The first spot becomes `code`, which takes the first line that any has.
std::string name_hot_spot(const Report& report, const HotSpot& spot, double share, std::optional<HottestCode>& code) {
    const Frame& function = report.samples->frames[spot.function];
    const std::string name =
        function.function == profile::label::system ? "the kernel" : spot_text(*report.samples, spot);
    if (!code) code = {name, share, function.module.empty(), true, {}, nullptr};
    if (code->line == nullptr && !spot.lines.empty()) code->line = &report.samples->frames[spot.lines.front().frame];
    return fmt::format("{}% in {}", estimate_text(share), name);
}

}  // namespace

std::optional<HottestCode> hottest_code(const Report& report, const HotSpots& hot, double time_s) {
    constexpr std::size_t most_named = 3;
    constexpr double least_share = 0.05;
    // The samples do not cover the time for which the thread slept. Time in which it only lacked a CPU is no sleep.
    const double ready_s = hot.work.seconds / report.sources[report.accounting->process].on_cpu_share();
    const double whole_s = hot.work.seconds + std::max(0.0, time_s - ready_s);
    std::vector<std::string> parts;
    std::optional<HottestCode> code;
    for (const HotSpot& spot : hot.spots) {
        const Frame& function = report.samples->frames[spot.function];
        const double share = spot.weight.seconds / whole_s;
        if (parts.size() == most_named || share < least_share) break;
        if (function.function == profile::label::other || spot.weight.samples < least_samples_in_function) continue;
        parts.push_back(name_hot_spot(report, spot, share, code));
    }
    if (code) code->is_running = hot.work.seconds > whole_s / 2;
    if (code) code->evidence = fmt::format("Its {} samples put {}.", hot.work.samples, fmt::join(parts, "; "));
    return code;
}

std::string extra_time_text(const RegionView& view, int thread) {
    std::map<std::uint32_t, Weight> own;
    std::map<std::uint32_t, double> others_s;
    for (const MemberFunction& member : view.region.members) {
        if (member.thread == thread)
            own[member.function].add(member.weight);
        else
            others_s[member.function] += member.weight.seconds / (view.team() - 1);
    }
    const auto extra_s = [&](const auto& one) { return one.second.seconds - others_s[one.first]; };
    const auto most = std::ranges::max_element(own, {}, extra_s);
    if (most == own.end() || most->second.samples < least_samples_in_function) return {};
    const ThreadRow& row = *std::ranges::find(view.rows(), thread, &ThreadRow::thread);
    const double all_extra_s = row.work_s() - (view.sum(&ThreadRow::work_s) - row.work_s()) / (view.team() - 1);
    const double deviation_s = most->second.seconds / std::sqrt(static_cast<double>(most->second.samples));
    if (extra_s(*most) < std::max(2.5 * deviation_s, 0.25 * all_extra_s)) return {};

    const MergedSamples& samples = *view.report.samples;
    const auto spot = std::ranges::find(view.region.hot.spots, most->first, &HotSpot::function);
    // The hottest line is that of all threads, so it says little where the others run the function too.
    const bool is_own =
        spot != view.region.hot.spots.end() &&
        (others_s[most->first] * (view.team() - 1) < most->second.seconds / 2 || spot->lines.size() == 1);
    return fmt::format(" Thread {} spends about {}% of its extra time in {}, by {} samples.", thread,
                       std::lround(100 * std::min(1.0, extra_s(*most) / all_extra_s)),
                       is_own ? spot_text(samples, *spot) : function_text(samples.frames[most->first]),
                       most->second.samples);
}

std::optional<HottestCode> extra_code_of_rank(const Report& report, double extra_s) {
    constexpr std::size_t most_named = 2;
    const auto ranks = static_cast<double>(report.job->ranks.size());
    const double all_extra_s = report.own_hot.work.seconds - report.hot.work.seconds / ranks;
    // The samples cover neither sleep nor the wait for a CPU.
    if (all_extra_s < extra_s * report.sources[report.accounting->process].on_cpu_share() / 2) return std::nullopt;
    std::map<std::uint32_t, double> mean_s;
    for (const HotSpot& spot : report.hot.spots) mean_s[spot.function] = spot.weight.seconds / ranks;
    std::multimap<double, const HotSpot*, std::greater<>> by_extra;
    for (const HotSpot& spot : report.own_hot.spots) {
        const double own_extra_s = spot.weight.seconds - mean_s[spot.function];
        const double deviation_s = spot.weight.seconds / std::sqrt(static_cast<double>(spot.weight.samples));
        if (spot.weight.samples >= least_samples_in_function &&
            own_extra_s >= std::max(1.5 * deviation_s, 0.1 * all_extra_s) &&
            report.samples->frames[spot.function].function != profile::label::other)
            by_extra.emplace(std::min(1.0, own_extra_s / all_extra_s), &spot);
    }
    std::vector<std::string> parts;
    std::optional<HottestCode> code;
    for (const auto& [share, spot] : by_extra) {
        if (parts.size() < most_named) parts.push_back(name_hot_spot(report, *spot, share, code));
    }
    if (code)
        code->evidence =
            fmt::format("Its {} samples put the extra time {}.", report.own_hot.work.samples, fmt::join(parts, "; "));
    return code;
}

std::vector<Finding> scalar_loop_findings(const Report& report) {
    constexpr double least_share = 0.2;
    constexpr std::uint64_t least_samples = 30;
    std::vector<Finding> findings;
    for (const HotSpot& spot : report.hot.spots) {
        const MergedSamples& samples = *report.samples;
        for (const HotLoop& hot : spot.loops) {
            const profile::Loop& loop = samples.loops[hot.loop - 1];
            const double share = report.hot.share(hot.weight);
            if (share < least_share || hot.weight.samples < least_samples) break;
            if (loop.vector_bits != 64 || loop.mixed || !loop.elementwise || hot.lines.empty()) continue;
            const Frame& line = samples.frames[hot.lines.front().frame];
            if (hot.lines.front().is_call || !profile::is_own_line(line) || has_vector_twin(samples, spot, hot))
                continue;
            // Most of a run can be sleep or I/O, which no sample covers.
            if (hot.weight.seconds < 0.1 * report.wall_s.value_or(0)) continue;
            const std::vector<std::size_t>& processes = samples.in_scalar_loops.at({spot.function, hot.loop});
            findings.push_back(
                {"scalar-loop", hot.region, 0,
                 fmt::format("the hot loop in {} ({}) is not vectorised", short_name(line.function), line_text(line)),
                 fmt::format("It has {}% of the run's work, by {} samples, and only scalar arithmetic. No saving is "
                             "claimed: if memory limits it, vectors will not help.",
                             estimate_text(share), hot.weight.samples),
                 vectorisation_advice(loop), line.file, line.line, ranks_where(report, [&](std::size_t process) {
                     return std::ranges::binary_search(processes, process);
                 })});
        }
    }
    return findings;
}

}  // namespace likwid_auto::report
