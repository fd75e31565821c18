// The page's data for the history and the timeline.
#include <bit>
#include <numeric>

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

/// How a trace with too many spans is thinned out.
struct Thinning {
    std::int64_t shortest_ns = 0;  // Shorter spans are merged with their neighbours,
    std::int64_t merged_ns = 0;    // into spans of about this length.
};

Thinning choose_thinning(Timeline& timeline) {
    constexpr std::uint64_t most_spans_per_event = 2;
    if (timeline.events() * most_spans_per_event <= most_spans) return {};
    std::array<std::uint64_t, 64> counts{};  // By the number of bits of the length.
    std::vector<std::uint32_t> lanes(timeline.tracks().size());
    std::int64_t end_ns = 0;
    timeline.read([&](const Span& span) {
        const auto length_ns = static_cast<std::uint64_t>(span.end_ns - span.start_ns);
        ++counts[static_cast<std::size_t>(std::bit_width(length_ns))];
        lanes[span.track] = std::max(lanes[span.track], span.depth + 1);
        end_ns = std::max(end_ns, span.end_ns);
    });
    if (std::reduce(counts.begin(), counts.end()) <= most_spans) return {};
    // A third is for the long spans, a third for what lies between those, and a third for the merged ones.
    constexpr std::int64_t third = most_spans / 3;
    std::size_t width = counts.size() - 1;
    for (std::uint64_t kept = 0; (kept += counts[width]) <= third;) --width;
    return {std::int64_t{1} << width, end_ns / third * std::reduce(lanes.begin(), lanes.end(), std::int64_t{0})};
}

/// The spans of one depth, as the page reads them: see Lane in assets/timeline_canvas.js.
class Lane {
public:
    void add(const Span& span, const Thinning& thinning) {
        const std::int64_t length_ns = span.end_ns - span.start_ns;
        const bool is_short = length_ns < thinning.shortest_ns;
        if (!is_short || span.start_ns - short_.start_ns >= thinning.merged_ns) flush();
        if (!is_short) return append(span, span.is_open ? 1 : 0);
        if (short_count_++ == 0) short_ = span;
        short_.end_ns = span.end_ns;
        covered_ns_ += length_ns;
        // A vote by length, which a label with over half of the time wins.
        lead_ns_ += span.label == short_.label ? length_ns : -length_ns;
        if (lead_ns_ < 0) short_.label = span.label;
        lead_ns_ = std::abs(lead_ns_);
    }

    [[nodiscard]] std::vector<std::int64_t> finish() {
        flush();
        return std::move(numbers_);
    }

private:
    void append(const Span& span, std::int64_t state) {
        numbers_.insert(numbers_.end(), {span.start_ns - std::exchange(end_ns_, span.end_ns),
                                         span.end_ns - span.start_ns, 128 * std::int64_t{span.label} + state});
    }

    void flush() {
        const auto length_ns = static_cast<double>(std::max<std::int64_t>(1, short_.end_ns - short_.start_ns));
        if (short_count_ == 1) append(short_, short_.is_open ? 1 : 0);
        if (short_count_ > 1) append(short_, 2 + std::llround(100 * static_cast<double>(covered_ns_) / length_ns));
        short_count_ = covered_ns_ = lead_ns_ = 0;
    }

    std::vector<std::int64_t> numbers_;
    std::int64_t end_ns_ = 0;
    Span short_;  // The short spans since the last flush, as one.
    std::int64_t short_count_ = 0;
    std::int64_t covered_ns_ = 0;
    std::int64_t lead_ns_ = 0;
};

void write_spans(JsonWriter& json, Timeline& timeline) {
    const Thinning thinning = choose_thinning(timeline);
    std::vector<std::vector<Lane>> lanes(timeline.tracks().size());
    std::int64_t end_ns = 0;
    timeline.read([&](const Span& span) {
        end_ns = std::max(end_ns, span.end_ns);
        std::vector<Lane>& track = lanes[span.track];
        if (track.size() <= span.depth) track.resize(span.depth + 1);
        track[span.depth].add(span, thinning);
    });

    std::string text = timeline.summary() + ' ' + timeline.alignment().text;
    if (thinning.shortest_ns != 0) {
        text += fmt::format(" The page merges neighbouring spans under {}; --trace FILE has each.",
                            duration_text(static_cast<double>(thinning.shortest_ns) * 1e-9));
    }
    json.key("timeline").begin_object().field("text", text).field("end", end_ns);
    json.field("isWhole", timeline.dropped() == 0);
    write_list(json, "labels", timeline.labels(), [&](const Label& label) {
        json.field("name", label.name).field("colour", label.colour).field("region", label.region);
    });
    auto track_lanes = lanes.begin();
    write_list(json, "tracks", timeline.tracks(), [&](const Track& track) {
        json.field("name", track.name).field("process", track.process).key("lanes").begin_array();
        for (Lane& lane : *track_lanes++) json.value(lane.finish());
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
