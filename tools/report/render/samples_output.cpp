// The samples, for scripts: as fields of the JSON, and as folded stacks.
#include <cmath>
#include <ostream>

#include "support/text.h"
#include "support/unicode.h"
#include "tools/report/analysis/hot_spots.h"
#include "tools/report/model/hot_wording.h"
#include "tools/report/model/wording.h"
#include "tools/report/render/outputs.h"

namespace likwid_auto::report {
namespace {

void write_estimate(JsonWriter& json, const HotSpots& hot, const Weight& weight) {
    json.field("share", hot.share(weight)).field("samples", weight.samples).field("cpu_s", weight.seconds);
}

void write_spot(JsonWriter& json, const MergedSamples& samples, const HotSpots& hot, const HotSpot& spot) {
    constexpr std::size_t most_lines = 20;
    const Frame& function = samples.frames[spot.function];
    json.line().begin_object().field("function", function.function);
    json.field("module", function.module.empty() ? std::nullopt : std::optional(function.module));
    write_estimate(json, hot, spot.weight);
    json.field("caller", spot.caller ? std::optional(samples.frames[*spot.caller].function) : std::nullopt);
    if (const profile::Loop* loop = hottest_loop(samples, spot); loop != nullptr && loop->vector_bits != 0) {
        json.field("vector_bits", loop->vector_bits).field("fma", loop->fma).field("mixed", loop->mixed);
    } else {
        json.key("vector_bits").null().key("fma").null().key("mixed").null();
    }
    json.key("lines").begin_array();
    for (const HotLine& line : std::span(spot.lines).first(std::min(most_lines, spot.lines.size()))) {
        const Frame& frame = samples.frames[line.frame];
        json.begin_object().field("file", frame.file).field("line", frame.line);
        write_estimate(json, hot, line.weight);
        json.field("function", frame.function).field("inlined", frame.inlined).field("call", line.is_call).end_object();
    }
    json.end_array().end_object();
}

/// The format has no quoting, and ends a frame at a semicolon.
std::string folded_name(std::string_view name) {
    std::string text = printable(name);
    std::ranges::replace(text, ';', ',');
    return text;
}

}  // namespace

void write_hot_fields(JsonWriter& json, const Report& report, const HotSpots& hot) {
    constexpr std::size_t most_functions = 100;
    const auto if_sampled = [&](auto value) { return report.samples ? std::optional(value) : std::nullopt; };
    json.field("samples", if_sampled(hot.work.samples)).field("sampled_s", if_sampled(hot.work.seconds));
    json.field("waiting_samples", if_sampled(hot.waiting.samples))
        .field("waiting_cpu_s", if_sampled(hot.waiting.seconds));
    json.key("hot").begin_array();
    for (const HotSpot& spot : std::span(hot.spots).first(std::min(most_functions, hot.spots.size())))
        write_spot(json, *report.samples, hot, spot);
    json.end_array();
}

void write_sampling(JsonWriter& json, const Report& report) {
    json.line().key("sampling");
    if (!report.samples) {
        json.null();
        return;
    }
    std::uint64_t truncated = 0;
    for (const MergedRow& row : report.samples->rows)
        truncated += row.stack != 0 && report.samples->summaries[row.stack - 1].truncated ? row.weight.samples : 0;
    json.begin_object()
        .field("truncated_samples", truncated)
        .field("unplaced_samples", report.samples->unplaced.samples);
    write_hot_fields(json, report, report.hot);
    json.end_object();
}

void write_folded(const Report& report, std::ostream& out) {
    if (!report.samples) {
        throw InputError(
            "--folded: this run has no samples: sampling was off or denied, or the file is from LIKWID or "
            "an older release");
    }
    std::string stack = folded_name(run_name(report));
    std::vector<std::size_t> ends{stack.size()};  // By depth.
    for (const CallNode& node : call_tree(report, shown_rows(report))) {
        ends.resize(node.depth + 1);
        stack.resize(ends.back());
        ends.push_back(stack.append(";").append(folded_name(node.name)).size());
        if (node.own.seconds > 0) out << stack << ' ' << std::llround(node.own.seconds * 1e6) << '\n';
    }
}

}  // namespace likwid_auto::report
