#include "profile/time_writer.h"

#include <algorithm>
#include <cmath>

namespace likwid_auto::profile {
namespace {

/// A history needs no more, and every checkpoint writes it.
double to_microseconds(double seconds) {
    return std::isfinite(seconds) ? std::max(0.0, std::round(seconds * 1e6) / 1e6) : 0;
}

void write_times(JsonWriter& json, std::span<const double> times) {
    json.begin_array();
    for (const double seconds : times) json.value(to_microseconds(seconds));
    json.end_array();
}

}  // namespace

void write_history(JsonWriter& json, const History& history) {
    json.line().key("history").begin_object().field("peak_bytes", history.peak_bytes).key("steps").begin_array();
    for (const HistoryStep& step : history.steps) {
        const Concurrency& times = step.times;
        json.line().begin_array().value(to_microseconds(step.end_s));
        json.value(step.cpu_s ? std::optional(to_microseconds(*step.cpu_s)) : std::nullopt);
        json.value(step.resident_bytes).value(step.passes);
        for (const double seconds :
             {times.profiler_s, times.teams_s, times.lock_s, times.beside_lock_s, step.main_mpi_s, step.other_mpi_s})
            json.value(to_microseconds(seconds));
        write_times(json, times.with_main);
        write_times(json, times.without_main);
        write_times(json, step.team_s);
        json.end_array();
    }
    json.end_array().end_object();
}

void write_trace(JsonWriter& json, const Trace& trace) {
    json.line().key("trace").begin_object().field("events", trace.events).field("dropped", trace.dropped);
    json.field("start_s", trace.start_s).field("seconds_per_tick", trace.seconds_per_tick);
    json.field("clock_error_s", trace.clock_error_s).line().key("contexts").begin_array();
    for (const Trace::Context& context : trace.contexts)
        json.begin_array().value(context.parent).value(context.is_team).end_array();
    json.end_array().line().field("constructs", trace.constructs).line().key("mpi_places").begin_array();
    for (const Trace::MpiPlace& place : trace.mpi_places)
        json.begin_array().value(place.function).value(place.caller).end_array();
    json.end_array().line().key("meetings").begin_array();
    for (const Trace::Meeting& meeting : trace.meetings)
        json.begin_array()
            .value(meeting.channel)
            .value(meeting.number)
            .value(meeting.start_s)
            .value(meeting.end_s)
            .end_array();
    json.end_array().end_object();
}

}  // namespace likwid_auto::profile
