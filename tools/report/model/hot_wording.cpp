#include "tools/report/model/hot_wording.h"

#include <fmt/format.h>

#include "tools/report/model/short_names.h"

namespace likwid_auto::report {

std::string function_text(const Frame& function) {
    const std::string& module = function.module;
    if (module.empty()) return function.function;
    const std::string library = module.substr(0, std::min(module.find(".so"), module.find(".cpython-")));
    if (!has_symbol(function)) return library + function.function.substr(module.size());
    const std::string name = short_name(function.function);
    return library == module ? name : fmt::format("{} ({})", name, library);
}

std::string line_text(const Frame& frame) {
    return fmt::format("{}:{}", frame.file.substr(frame.file.rfind('/') + 1), frame.line);
}

std::string line_text(const MergedSamples& samples, const HotSpot& spot, const HotLine& line) {
    const Frame& frame = samples.frames[line.frame];
    if (line.is_call) return "called at " + line_text(frame);
    const bool is_elsewhere = frame.function != samples.frames[spot.function].function;
    return is_elsewhere ? fmt::format("{} in {}", line_text(frame), short_name(frame.function)) : line_text(frame);
}

std::string where_text(const MergedSamples& samples, const HotSpot& spot) {
    if (!spot.lines.empty()) return line_text(samples, spot, spot.lines.front());
    return spot.caller ? "under " + short_name(samples.frames[*spot.caller].function) : "";
}

std::string spot_text(const MergedSamples& samples, const HotSpot& spot) {
    const Frame& function = samples.frames[spot.function];
    if (spot.lines.empty()) return function_text(function) + (spot.caller ? ", " + where_text(samples, spot) : "");
    const Frame& line = samples.frames[spot.lines.front().frame];
    const std::string place = fmt::format("{} ({})", short_name(line.function), line_text(line));
    if (spot.lines.front().is_call) return fmt::format("{}, called by {}", function_text(function), place);
    return line.function != function.function ? fmt::format("{}, inlined in {}", place, short_name(function.function))
                                              : place;
}

const profile::Loop* hottest_loop(const MergedSamples& samples, const HotSpot& spot) {
    constexpr std::uint64_t least_samples = 3;
    if (spot.loops.empty() || spot.loops.front().weight.samples < least_samples) return nullptr;
    return &samples.loops[spot.loops.front().loop - 1];
}

std::string loop_text(const MergedSamples& samples, const HotSpot& spot) {
    const profile::Loop* loop = hottest_loop(samples, spot);
    if (loop == nullptr || loop->vector_bits == 0) return {};
    const bool is_scalar = loop->vector_bits == 64;
    return fmt::format("{}{}{}", is_scalar ? "scalar" : fmt::format("{}-bit", loop->vector_bits),
                       !loop->mixed ? ""
                       : is_scalar  ? " and vector"
                                    : " and scalar",
                       loop->fma ? ", FMA" : "");
}

std::string estimate_text(double share) { return share < 0.005 ? "<1" : fmt::format("~{:.0f}", 100 * share); }

}  // namespace likwid_auto::report
