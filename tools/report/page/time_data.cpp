// The page's data for the history and the timeline.
#include <bit>

#include "tools/report/model/wording.h"
#include "tools/report/page/page_data.h"
#include "tools/report/trace/timeline.h"

namespace likwid_auto::report {
namespace {

/// With more, the page would be slow to open and to send.
constexpr std::uint64_t most_spans = 1'500'000;

std::optional<double> rounded(std::optional<double> number, double steps) {
    return number ? std::optional(std::round(*number * steps) / steps) : std::nullopt;
}

/// The least power of two for which the spans of at least that length are few enough. No span is shorter than one
/// inside it, so those that stay keep their depths.
std::int64_t shortest_kept_ns(Timeline& timeline) {
    constexpr std::uint64_t most_spans_per_event = 2;
    if (timeline.events() * most_spans_per_event <= most_spans) return 0;
    std::array<std::uint64_t, 64> counts{};
    timeline.read(
        [&](const Span& span) { ++counts[std::bit_width(static_cast<std::uint64_t>(span.end_ns - span.start_ns))]; });
    std::uint64_t kept = 0;
    for (std::size_t width = counts.size(); width-- > 0;) {
        kept += counts[width];
        if (kept > most_spans) return std::int64_t{1} << width;
    }
    return 0;
}

/// The spans of one depth: for each its distance from the one before, its length, and twice its label plus 1 if it is
/// open.
struct Lane {
    std::vector<std::int64_t> numbers;
    std::int64_t end_ns = 0;
};

void write_spans(JsonWriter& json, Timeline& timeline) {
    const std::int64_t shortest_ns = shortest_kept_ns(timeline);
    std::vector<std::vector<Lane>> lanes(timeline.tracks().size());
    std::uint64_t left_out = 0;
    std::int64_t end_ns = 0;
    timeline.read([&](const Span& span) {
        const std::int64_t length_ns = span.end_ns - span.start_ns;
        end_ns = std::max(end_ns, span.end_ns);
        if (length_ns < shortest_ns) return static_cast<void>(++left_out);
        std::vector<Lane>& track = lanes[span.track];
        if (track.size() <= span.depth) track.resize(span.depth + 1);
        Lane& lane = track[span.depth];
        lane.numbers.insert(lane.numbers.end(), {span.start_ns - std::exchange(lane.end_ns, span.end_ns), length_ns,
                                                 2 * std::int64_t{span.label} + (span.is_open ? 1 : 0)});
    });

    std::string text = timeline.summary() + ' ' + timeline.alignment().text;
    if (left_out != 0) {
        text += fmt::format(
            " The page leaves out the {} spans under {}, and draws what encloses them; --trace FILE has all.",
            count_text({static_cast<double>(left_out)}), duration_text(static_cast<double>(shortest_ns) * 1e-9));
    }
    json.key("timeline").begin_object().field("text", text).field("end", end_ns);
    json.field("isWhole", timeline.dropped() == 0 && left_out == 0);
    write_list(json, "labels", timeline.labels(), [&](const Label& label) {
        json.field("name", label.name).field("colour", label.colour).field("region", label.region);
    });
    auto track_lanes = lanes.begin();
    write_list(json, "tracks", timeline.tracks(), [&](const Track& track) {
        json.field("name", track.name).field("process", track.process).key("lanes").begin_array();
        for (const Lane& lane : std::exchange(*track_lanes++, {})) json.value(lane.numbers);
        json.end_array();
    });
    json.end_object();
}

}  // namespace

void write_history(JsonWriter& json, const std::vector<Step>& history) {
    json.key("history").begin_array();
    double start_s = 0;
    for (const Step& step : history) {
        const double length_s = step.end_s - std::exchange(start_s, step.end_s);
        if (length_s <= 0) continue;
        json.begin_array()
            .value(rounded(step.end_s, 1e6))
            .value(rounded(step.busy_cpus, 100))
            .value(step.resident_bytes);
        for (const double part_s : step.parts_s) json.value(std::round(1000 * part_s / length_s));
        json.end_array();
    }
    json.end_array();
}

void write_timeline(JsonWriter& json, const Report& report) {
    if (!is_traced(report)) return;
    try {
        Timeline timeline(report);
        write_spans(json, timeline);  // It writes nothing until it has read all.
    } catch (const InputError& error) {
        json.field("timelineProblem", error.what());
    }
}

}  // namespace likwid_auto::report
