#include <algorithm>
#include <cmath>
#include <map>

#include "profile/mpi_writer.h"
#include "profile/profile_file.h"
#include "profile/time_writer.h"
#include "support/json_writer.h"

namespace likwid_auto::profile {
namespace {

/// A difference of two clocks can come out just below zero, which the reader would take for damage. So would it
/// a number that is not finite.
double not_negative(double seconds) { return std::isfinite(seconds) ? std::max(0.0, seconds) : 0; }

/// A negative count is no measurement, and must not cost the user the rest of the profile.
std::optional<double> if_possible(std::optional<double> value) { return value >= 0.0 ? value : std::nullopt; }

/// Most fields of most regions are empty, and a profile can hold 100,000 regions.
template <class Value>
void write_unless_empty(JsonWriter& json, std::string_view name, const Value& value) {
    if (value != Value{}) json.field(name, value);
}

void write_stored_counts(JsonWriter& json, const std::vector<Count>& counts) {
    json.begin_array();
    for (const Count& count : counts) {
        if (if_possible(count.value) && count.coverage < 1) {
            json.begin_array().value(count.value).value(not_negative(count.coverage)).end_array();
        } else {
            json.value(if_possible(count.value));
        }
    }
    json.end_array();
}

void write_process(JsonWriter& json, const Process& process) {
    json.line().key("process").begin_object();
    json.field("pid", process.pid).field("rank", process.rank).field("job", process.job);
    json.field("program", process.program).field("command", process.command).field("pinned_to", process.pinned_to);
    json.field("started_at", not_negative(process.started_at)).field("written_at", not_negative(process.written_at));
    json.field("wall_s", not_negative(process.wall_s));
    json.field("complete", process.complete).field("running", process.running).field("partial", process.partial);
    if (process.running) json.field("checkpoint_s", not_negative(process.checkpoint_s)).field("writer", process.writer);
    write_unless_empty(json, "asked_threads", process.asked_threads);
    json.end_object();
}

void write_machine(JsonWriter& json, const Machine& machine) {
    json.line().key("machine").begin_object();
    json.field("host", machine.host).field("cpu_name", machine.cpu_name).field("architecture", machine.architecture);
    json.field("clock_hz", not_negative(machine.clock_hz));
    json.field("sockets", machine.sockets).field("numa_domains", machine.numa_domains);
    json.key("cpus").begin_array();
    for (const Cpu& cpu : machine.cpus) json.begin_array().value(cpu.id).value(cpu.core).value(cpu.socket).end_array();
    json.end_array().end_object();
}

void write_group(JsonWriter& json, const Group& group) {
    json.line().begin_object().field("name", group.name).field("description", group.description);
    json.key("events").begin_array();
    for (const Event& event : group.events) {
        json.begin_object().field("name", event.name).field("counter", event.counter);
        write_unless_empty(json, "socket_wide", event.socket_wide);
        write_unless_empty(json, "unavailable", event.unavailable);
        write_unless_empty(json, "unit", event.unit);
        write_unless_empty(json, "optional", event.optional);
        json.end_object();
    }
    json.end_array().key("metrics").begin_array();
    for (const Metric& metric : group.metrics) {
        json.begin_object().field("name", metric.name).field("formula", metric.formula).end_object();
    }
    json.end_array().end_object();
}

void write_thread(JsonWriter& json, const ThreadRow& row) {
    json.line().begin_array().value(row.thread).value(row.cpu).value(row.calls);
    for (const auto& activity : first_activities) json.value(not_negative(row.seconds[activity.id]));
    json.value(row.migrations);
    for (const auto& total : {row.cpu_s, row.page_faults, row.context_switches}) json.value(if_possible(total));
    write_stored_counts(json, row.events);
    for (const auto& activity : later_activities) {
        if (std::isnan(row.seconds[activity.id])) break;
        json.value(not_negative(row.seconds[activity.id]));
    }
    json.end_array();
}

/// They have a list of their own, since the end of a thread's row is kept for further activities.
void write_thread_details(JsonWriter& json, const std::vector<ThreadRow>& rows) {
    const auto has_any = [](const ThreadRow& row) {
        return row.coverage < 1 || row.created || row.preempted_s || !row.name.empty();
    };
    if (std::ranges::none_of(rows, has_any)) return;
    json.line().key("thread_details").begin_array();
    for (const ThreadRow& row : rows) {
        json.begin_array().value(not_negative(row.coverage)).value(row.created);
        json.value(if_possible(row.preempted_s)).value(row.name).end_array();
    }
    json.end_array();
}

void write_construct(JsonWriter& json, const Construct& construct) {
    json.line().begin_object().field("kind", construct.traits().name).field("name", construct.name);
    write_unless_empty(json, "file", construct.file);
    write_unless_empty(json, "line", construct.line);
    write_unless_empty(json, "near", construct.near);
    write_unless_empty(json, "schedule", core::schedule_names[construct.schedule]);
    write_unless_empty(json, "ends_region", construct.ends_region);
    json.field("calls", construct.calls).field("time_s", not_negative(construct.time_s));
    write_unless_empty(json, "wait_s", not_negative(construct.wait_s));
    write_unless_empty(json, "time_estimated", construct.estimated);
    write_unless_empty(json, "imbalance_s", not_negative(construct.imbalance_s));
    write_unless_empty(json, "longest_s", not_negative(construct.longest_s));
    write_unless_empty(json, "primary_s", not_negative(construct.primary_s));
    json.end_object();
}

void write_concurrency(JsonWriter& json, const Concurrency& times) {
    json.line().key("concurrency").begin_object();
    json.field("profiler_s", times.profiler_s).field("teams_s", times.teams_s);
    json.field("lock_s", times.lock_s).field("beside_lock_s", times.beside_lock_s);
    json.field("with_main", times.with_main).field("without_main", times.without_main).end_object();
}

void write_usage(JsonWriter& json, const Usage& usage) {
    json.line().key("usage").begin_object().field("cpu_s", usage.cpu_s).field("system_s", usage.system_s);
    json.field("page_faults", usage.page_faults).field("peak_pages", usage.peak_pages);
    json.field("page_fault_s", usage.page_fault_s).field("page_release_s", usage.page_release_s);
    json.field("other_load_s", usage.other_load_s).field("stolen_s", usage.stolen_s).end_object();
}

void write_own_cost(JsonWriter& json, const OwnCost& cost) {
    json.line().key("own_cost").begin_object().field("start_and_exit_s", cost.start_and_exit_s);
    json.field("calls_s", cost.calls_s).field("kernel_s", cost.kernel_s);
    json.field("collector_s", cost.collector_s).end_object();
}

void write_gaps(JsonWriter& json, const std::vector<Gap>& gaps) {
    json.line().key("gaps").begin_array();
    for (const Gap& gap : gaps)
        json.begin_array().value(gap.after).value(gap.before).value(gap.calls).value(gap.time_s).end_array();
    json.end_array();
}

void write_site(JsonWriter& json, const Site& site) {
    json.field("kind", site.traits().name).field("name", site.name);
    write_unless_empty(json, "function", site.function);
    write_unless_empty(json, "file", site.file);
    write_unless_empty(json, "line", site.line);
    write_unless_empty(json, "module", site.module);
    write_unless_empty(json, "labelled", site.labelled);
}

void write_region_times(JsonWriter& json, const Region& region) {
    json.field("calls", region.calls).field("wall_s", not_negative(region.wall_s));
    write_unless_empty(json, "shortest_s", if_possible(region.shortest_s));
    write_unless_empty(json, "mean_s", if_possible(region.mean_s));
    write_unless_empty(json, "longest_s", if_possible(region.longest_s));
    for (const auto& category : core::categories) {
        const double seconds = not_negative(region.team_s[category.id]);
        const bool says_it_was_measured = category.id > last_category_of_first_release &&
                                          region.site.traits().is_team() && !std::isnan(region.team_s[category.id]);
        if (seconds > 0 || says_it_was_measured) json.field(category.team_key, seconds);
    }
    write_unless_empty(json, "fork_s", not_negative(region.fork_s));
    write_unless_empty(json, "join_s", not_negative(region.join_s));
    write_unless_empty(json, "sync_s", not_negative(region.sync_s));
    write_unless_empty(json, "solo_s", not_negative(region.solo_s));
    write_unless_empty(json, "outermost_s", not_negative(region.outermost_s));
    write_unless_empty(json, "open_calls", region.open_calls);
    write_unless_empty(json, "open_team", region.open_team);
    write_unless_empty(json, "open_s", not_negative(region.open_s));
    write_unless_empty(json, "mpi_s", not_negative(region.mpi_s));
    write_unless_empty(json, "overhead_s", not_negative(region.overhead_s));
    write_unless_empty(json, "untimed", region.untimed);
}

void write_region(JsonWriter& json, const Region& region) {
    json.line().begin_object();
    write_site(json, region.site);
    write_unless_empty(json, "build_id", region.build_id);
    write_unless_empty(json, "callers", region.callers);
    json.field("context", region.context).field("group", region.group);
    write_unless_empty(json, "parent", region.parent);
    write_unless_empty(json, "in_team", region.in_team);
    write_unless_empty(json, "recursive", region.recursive);
    write_unless_empty(json, "open", region.open);
    write_region_times(json, region);
    json.key("threads").begin_array();
    for (const ThreadRow& row : region.threads) write_thread(json, row);
    json.end_array();
    write_thread_details(json, region.threads);
    if (!region.constructs.empty()) {
        json.key("constructs").begin_array();
        for (const Construct& construct : region.constructs) write_construct(json, construct);
        json.end_array();
    }
    if (!region.sockets.empty()) {
        json.key("sockets").begin_array();
        for (const SocketRow& row : region.sockets) {
            write_stored_counts(json.begin_array().value(row.socket), row.events);
            json.end_array();
        }
        json.end_array();
    }
    json.end_object();
}

/// To the microsecond, which is far finer than they are known.
void write_weight(JsonWriter& json, const Weight& weight) {
    json.value(weight.samples).value(not_negative(std::round(weight.seconds * 1e6) / 1e6));
}

void write_frames(JsonWriter& json, const std::vector<Frame>& frames) {
    std::map<std::string_view, std::size_t> numbers;
    std::vector<std::string_view> texts;
    json.line().key("frames").begin_array();
    for (const Frame& frame : frames) {
        json.begin_array();
        for (const std::string* text : {&frame.function, &frame.module, &frame.file}) {
            const auto [place, is_new] = numbers.try_emplace(*text, texts.size());
            if (is_new) texts.emplace_back(*text);
            json.value(place->second);
        }
        json.value(frame.line).value(frame.inlined).end_array();
    }
    json.end_array().line().field("texts", texts);
}

void write_samples(JsonWriter& json, const Samples& samples) {
    json.line().key("samples").begin_object();
    write_frames(json, samples.frames);
    json.line().key("stacks").begin_array();
    for (const Stack& stack : samples.stacks) json.begin_array().value(stack.caller).value(stack.frame).end_array();
    json.end_array().line().key("loops").begin_array();
    for (const Loop& loop : samples.loops) {
        json.begin_array().value(loop.offset).value(loop.vector_bits).value(loop.mixed).value(loop.fma);
        json.value(loop.elementwise).value(loop.sums).value(loop.compiler).end_array();
    }
    json.end_array().line().key("rows").begin_array();
    for (const SampleRow& row : samples.rows) {
        json.begin_array().value(row.context).value(static_cast<int>(row.activity)).value(row.stack).value(row.loop);
        write_weight(json.value(row.serial).value(row.gap), row.weight);
        json.end_array();
    }
    json.end_array().line().key("members").begin_array();
    for (const MemberSamples& member : samples.members) {
        write_weight(json.begin_array().value(member.context).value(member.thread).value(member.frame), member.weight);
        json.end_array();
    }
    write_weight(json.end_array().line().key("unplaced").begin_array(), samples.unplaced);
    json.end_array().end_object();
}

}  // namespace

std::string to_json(const Profile& profile) {
    JsonWriter json;
    json.begin_object().field("format", format_name).field("version", format_version).field("token", profile.token);
    write_process(json, profile.process);
    write_machine(json, profile.machine);
    if (profile.concurrency) write_concurrency(json, *profile.concurrency);
    if (profile.usage) write_usage(json, *profile.usage);
    if (profile.own_cost) write_own_cost(json, *profile.own_cost);
    if (!profile.gaps.empty()) write_gaps(json, profile.gaps);
    json.line().field("notes", profile.notes);
    json.line().key("groups").begin_array();
    for (const Group& group : profile.groups) write_group(json, group);
    json.end_array().line().key("regions").begin_array();
    for (const Region& region : profile.regions) write_region(json, region);
    json.end_array();
    if (profile.mpi) write_mpi(json, *profile.mpi);
    if (profile.history) write_history(json, *profile.history);
    if (profile.trace) write_trace(json, *profile.trace);
    if (profile.samples) write_samples(json, *profile.samples);
    return json.end_object().take() + '\n';
}

}  // namespace likwid_auto::profile
