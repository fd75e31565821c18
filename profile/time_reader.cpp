// Reads the profile's "history" and "trace".
#include "profile/json_input.h"

namespace likwid_auto::profile::input {

void load(const Json& json, HistoryStep& step) {
    Concurrency& times = step.times;
    std::vector<double> team_s;
    load_columns(json, 0, step.end_s, step.cpu_s, step.resident_bytes, step.passes, times.profiler_s, times.teams_s,
                 times.lock_s, times.beside_lock_s, step.main_mpi_s, step.other_mpi_s, times.with_main,
                 times.without_main, team_s);
    std::copy_n(team_s.begin(), std::min(team_s.size(), step.team_s.size()), step.team_s.begin());
}

void load(const Json& json, History& history) {
    Fields(json).maybe("peak_bytes", history.peak_bytes).need("steps", history.steps);
    require(std::ranges::is_sorted(history.steps, {}, &HistoryStep::end_s), "its steps are out of order");
}

void load(const Json& json, Trace::Context& context) { load_columns(json, 0, context.parent, context.is_team); }

void load(const Json& json, Trace::MpiPlace& place) { load_columns(json, 0, place.function, place.caller); }

void load(const Json& json, Trace::Meeting& meeting) {
    load_columns(json, 0, meeting.channel, meeting.number, meeting.start_s, meeting.end_s);
}

void load(const Json& json, Trace& trace) {
    const Fields fields(json);
    fields.need("events", trace.events).need("dropped", trace.dropped).need("start_s", trace.start_s);
    fields.need("seconds_per_tick", trace.seconds_per_tick).maybe("clock_error_s", trace.clock_error_s);
    fields.need("contexts", trace.contexts).need("constructs", trace.constructs);
    fields.need("mpi_places", trace.mpi_places).need("meetings", trace.meetings);
    for (std::size_t i = 0; i < trace.contexts.size(); ++i)
        require(trace.contexts[i].parent <= i, "a context comes before its parent");
}

}  // namespace likwid_auto::profile::input
