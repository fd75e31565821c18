#include "tools/report/page/sample_data.h"

#include <set>

#include "tools/report/analysis/hot_spots.h"
#include "tools/report/model/hot_wording.h"
#include "tools/report/model/short_names.h"

namespace likwid_auto::report {
namespace {

using FileLine = std::pair<std::string_view, int>;

/// The time of each line, with that of all it calls.
std::map<FileLine, double> seconds_by_line(const MergedSamples& samples, std::span<const MergedRow> rows) {
    std::map<FileLine, double> seconds;
    for (const MergedRow& row : rows) {
        std::set<FileLine> lines;  // A line can be on a stack several times.
        for (std::uint32_t at = row.stack; at != 0; at = samples.stacks[at - 1].caller) {
            const Frame& frame = samples.frames[samples.stacks[at - 1].frame];
            if (frame.line > 0 && lines.emplace(frame.file, frame.line).second)
                seconds[{frame.file, frame.line}] += row.weight.seconds;
        }
    }
    return seconds;
}

/// The lines with most time of their own, in the order of their files.
std::set<FileLine> hottest_lines(const MergedSamples& samples, const HotSpots& hot) {
    constexpr std::size_t most = 12;
    std::vector<HotLine> lines;
    for (const HotSpot& spot : hot.spots) {
        std::ranges::copy_if(spot.lines, std::back_inserter(lines), [&](const HotLine& line) {
            return !is_too_rare(line.weight) && hot.share(line.weight) >= 0.01;
        });
    }
    std::ranges::stable_sort(lines, std::greater{}, [](const HotLine& line) { return line.weight.seconds; });
    std::set<FileLine> hottest;
    for (const HotLine& line : std::span(lines).first(std::min(most, lines.size())))
        hottest.emplace(samples.frames[line.frame].file, samples.frames[line.frame].line);
    return hottest;
}

class CodeData {
public:
    CodeData(JsonWriter& json, const Report& report, std::size_t index, SourceLines& sources)
        : json_(json), report_(report), index_(index), region_(report.regions[index]), sources_(sources) {}

    void write() {
        if (!region_.hot.spots.empty()) {
            rows_ = rows_of(report_, region_);
            seconds_ = seconds_by_line(*report_.samples, rows_);
        }
        const profile::Site& site = region_.site;
        const auto own = excerpt({site.file, site.line}, 3, 8);
        if (own) write_excerpt(json_.key("source").begin_object().field("line", site.line), site.file, *own);
        if (!own && (site.line > 0 || site.traits().named_by == core::NamedBy::code))
            json_.field("noSource", sources_.why_missing(site.file, site.line));
        if (report_.samples && !site.traits().on_device()) json_.field("samples", region_.hot.work.samples);
        if (region_.hot.spots.empty()) return;
        write_spots();
        write_flame();
        write_hot_source(own);
    }

private:
    std::optional<Excerpt> excerpt(FileLine at, int before, int after) {
        return sources_.around(std::string(at.first), at.second, before, after,
                               report_.sources[region_.times.slowest].process.started_at);
    }

    /// Ends the object.
    void write_excerpt(JsonWriter& json, std::string_view file, const Excerpt& excerpt) {
        json.field("first", excerpt.first_line).field("lines", excerpt.lines).field("edited", excerpt.edited);
        json.key("shares").begin_array();
        for (int i = 0; i < std::ssize(excerpt.lines) && !seconds_.empty(); ++i) {
            const auto found = seconds_.find({file, excerpt.first_line + i});
            json.value(found == seconds_.end() ? 0 : found->second / region_.hot.work.seconds);
        }
        json.end_array().end_object();
    }

    void write_spots() {
        constexpr std::size_t most = 15;
        const MergedSamples& samples = *report_.samples;
        json_.key("hot").begin_array();
        for (const HotSpot& spot : std::span(region_.hot.spots).first(std::min(most, region_.hot.spots.size()))) {
            if (is_too_rare(spot.weight)) continue;
            json_.begin_object().field("name", function_text(samples.frames[spot.function]));
            json_.field("share", region_.hot.share(spot.weight)).field("samples", spot.weight.samples);
            json_.field("where", where_text(samples, spot)).field("loop", loop_text(samples, spot)).end_object();
        }
        json_.end_array();
    }

    /// Each box is [depth, name, class, seconds, samples], and comes before its callees.
    void write_flame() {
        constexpr double least_share = 0.003;
        const double least_s = least_share * (region_.hot.work.seconds + region_.hot.waiting.seconds);
        json_.field("cpu", region_.hot.work.seconds + region_.hot.waiting.seconds).key("flame").begin_array();
        for (const CallNode& node : call_tree(report_, rows_, index_)) {
            if (node.all.seconds < least_s) continue;
            const char* look = node.is_region                                                  ? "region"
                               : node.name == profile::label::waiting                          ? "waiting"
                               : node.module.empty()                                           ? "label"
                               : profile::role_of(node.module) == profile::ModuleRole::program ? "own"
                                                                                               : "library";
            json_.begin_array()
                .value(node.depth)
                .value(node.module.empty() && !node.is_region ? std::string(node.name) : short_name(node.name));
            json_.value(look).value(node.all.seconds).value(node.all.samples).end_array();
        }
        json_.end_array();
    }

    /// Lines that lie close together share an excerpt.
    void write_hot_source(const std::optional<Excerpt>& own) {
        constexpr int margin = 2;
        std::set<FileLine> lines = hottest_lines(*report_.samples, region_.hot);
        std::erase_if(lines, [&](const FileLine& line) {
            return own && line.first == region_.site.file && line.second >= own->first_line &&
                   line.second - own->first_line < std::ssize(own->lines);
        });
        json_.key("hotSource").begin_array();
        for (auto line = lines.begin(); line != lines.end();) {
            const FileLine first = *line;
            int last = first.second;
            for (; line != lines.end() && line->first == first.first && line->second - last <= 2 * margin + 2; ++line)
                last = line->second;
            if (const auto text = excerpt(first, margin, last - first.second + margin))
                write_excerpt(json_.begin_object().field("file", first.first), first.first, *text);
        }
        json_.end_array();
    }

    JsonWriter& json_;
    const Report& report_;
    std::size_t index_;
    const Region& region_;
    SourceLines& sources_;
    std::vector<MergedRow> rows_;
    std::map<FileLine, double> seconds_;
};

}  // namespace

void write_code_fields(JsonWriter& json, const Report& report, std::size_t region, SourceLines& sources) {
    CodeData(json, report, region, sources).write();
}

}  // namespace likwid_auto::report
