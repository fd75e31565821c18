#include "tools/report/trace/chrome_output.h"

#include <fmt/compile.h>

#include "support/json_writer.h"
#include "tools/report/model/wording.h"

namespace likwid_auto::report {
namespace {

// Viewers take 0 for the kernel's idle task, and some take a thread's id for unique in the whole trace.
std::size_t process_id(const Track& track) { return track.process + 1; }
std::size_t thread_id(const Report& report, std::size_t track) { return report.sources.size() + track + 1; }

void write_names(JsonWriter& json, const Report& report, const Timeline& timeline) {
    for (std::size_t i = 0; i < timeline.tracks().size(); ++i) {
        const Track& track = timeline.tracks()[i];
        const auto describe = [&](const char* what, const char* key, const auto& value) {
            json.line()
                .begin_object()
                .field("ph", "M")
                .field("pid", process_id(track))
                .field("tid", thread_id(report, i));
            json.field("ts", 0).field("cat", "__metadata").field("name", what);
            json.key("args").begin_object().field(key, value).end_object().end_object();
        };
        if (i == 0 || timeline.tracks()[i - 1].process != track.process) {
            const Source& source = report.sources[track.process];
            describe("process_name", "name",
                     fmt::format("{}: {} on {}", process_name(source), source.process.program, source.machine.host));
            describe("process_sort_index", "sort_index", track.process);
        }
        describe("thread_name", "name", track.name);
        describe("thread_sort_index", "sort_index", i);
    }
}

/// `"name":"solve","cat":"marker"`
std::string fields_of(const Label& label) {
    return JsonWriter(legible).field("name", label.name).field("cat", label.category).take();
}

}  // namespace

void write_chrome_trace(const Report& report, Timeline& timeline, const TextSink& out) {
    constexpr std::size_t flush_bytes = std::size_t{1} << 20;
    JsonWriter json(legible);
    json.begin_object().field("displayTimeUnit", "ns").key("otherData").begin_object();
    json.field("program", run_name(report)).field("complete", report.complete);
    json.field("events", timeline.events()).field("dropped", timeline.dropped());
    json.field("clocks", timeline.alignment().text).field("clock_error_s", timeline.alignment().error_s).end_object();
    write_names(json.key("traceEvents").begin_array(), report, timeline);
    out(json.take());

    // There are millions of spans, so each is printed straight into the buffer. Times are in microseconds.
    constexpr std::size_t most_other_bytes = 200;
    std::string text;
    std::size_t used = 0;
    std::vector<std::string> fields;
    timeline.read([&](const Span& span) {
        while (fields.size() <= span.label) fields.push_back(fields_of(timeline.labels()[fields.size()]));
        if (const std::size_t most_bytes = fields[span.label].size() + most_other_bytes;
            used + most_bytes > text.size()) {
            out({text.data(), std::exchange(used, 0)});
            text.resize(std::max(flush_bytes, most_bytes));
        }
        const std::int64_t length_ns = span.end_ns - span.start_ns;
        const char* end = fmt::format_to(
            text.data() + used,
            FMT_COMPILE(",\n{{\"ph\":\"X\",\"pid\":{},\"tid\":{},\"ts\":{}.{:03},\"dur\":{}.{:03},{}{}}}"),
            process_id(timeline.tracks()[span.track]), thread_id(report, span.track), span.start_ns / 1000,
            span.start_ns % 1000, length_ns / 1000, length_ns % 1000, fields[span.label],
            std::string_view(span.is_open ? R"(,"args":{"open":true})" : ""));
        used = static_cast<std::size_t>(end - text.data());
    });
    out({text.data(), used});
    out("]}\n");
}

}  // namespace likwid_auto::report
