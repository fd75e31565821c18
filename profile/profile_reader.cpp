#include <algorithm>
#include <unordered_map>

#include "profile/json_input.h"
#include "profile/profile_file.h"
#include "support/files.h"

namespace likwid_auto::profile::input {

/// The entry of "thread_details" that goes with a row.
struct ThreadDetails : ThreadRow {};

void load(const Json& json, Count& count) {
    if (!json.is_array()) return load(json, count.value);
    load_columns(json, 0, count.value, count.coverage);
    require(count.coverage <= 1, "a coverage is above 1");
}

void load(const Json& json, Cpu& cpu) { load_columns(json, 0, cpu.id, cpu.core, cpu.socket); }

void load(const Json& json, Event& event) {
    const Fields fields(json);
    fields.need("name", event.name).need("counter", event.counter);
    fields.maybe("socket_wide", event.socket_wide).maybe("unavailable", event.unavailable);
    fields.maybe("unit", event.unit).maybe("optional", event.optional);
}

void load(const Json& json, Metric& metric) { Fields(json).need("name", metric.name).need("formula", metric.formula); }

void load(const Json& json, Group& group) {
    const Fields fields(json);
    fields.need("name", group.name).maybe("description", group.description);
    fields.need("events", group.events).maybe("metrics", group.metrics);
}

void load(const Json& json, ThreadRow& row) {
    row.seconds.fill(NAN);
    double* const seconds = row.seconds.data();
    load_columns(json, 0, row.thread, row.cpu, row.calls, seconds[0], seconds[1], seconds[2], seconds[3],
                 row.migrations, row.cpu_s, row.page_faults, row.context_switches, row.events);
    std::size_t column = 12;
    for (const auto& activity : later_activities) {
        if (column < list_in(json).size()) load_columns(json, column++, row.seconds[activity.id]);
    }
}

void load(const Json& json, ThreadDetails& details) {
    load_columns(json, 0, details.coverage, details.created, details.preempted_s, details.name);
    require(details.coverage <= 1, "a coverage is above 1");
}

static void load_thread_details(const Fields& fields, std::vector<ThreadRow>& rows) {
    std::vector<ThreadDetails> list;
    fields.maybe("thread_details", list);
    require(list.empty() || list.size() == rows.size(), "it has not as many thread_details as threads");
    for (std::size_t i = 0; i < list.size(); ++i) {
        rows[i].coverage = list[i].coverage;
        rows[i].created = list[i].created;
        rows[i].preempted_s = list[i].preempted_s;
        rows[i].name = std::move(list[i].name);
    }
}

void load(const Json& json, Construct& construct) {
    const Fields fields(json);
    std::string kind;
    std::string schedule;
    fields.need("kind", kind).need("name", construct.name).maybe("file", construct.file).maybe("line", construct.line);
    fields.maybe("near", construct.near).maybe("schedule", schedule).maybe("ends_region", construct.ends_region);
    fields.need("calls", construct.calls).need("time_s", construct.time_s).maybe("wait_s", construct.wait_s);
    fields.maybe("imbalance_s", construct.imbalance_s).maybe("longest_s", construct.longest_s);
    fields.maybe("primary_s", construct.primary_s).maybe("time_estimated", construct.estimated);
    const auto* const found = std::ranges::find(core::construct_kinds, kind, &core::ConstructKindInfo::name);
    require(found != core::construct_kinds.end() && found->family < core::ConstructFamily::gap, "its kind is unknown");
    construct.kind = found->id;
    for (const auto known : {core::Schedule::fixed, core::Schedule::balanced}) {
        if (schedule == core::schedule_names[known]) construct.schedule = known;
    }
}

void load(const Json& json, Gap& gap) { load_columns(json, 0, gap.after, gap.before, gap.calls, gap.time_s); }

void load(const Json& json, Concurrency& times) {
    const Fields fields(json);
    fields.need("profiler_s", times.profiler_s).need("teams_s", times.teams_s);
    fields.need("lock_s", times.lock_s).need("beside_lock_s", times.beside_lock_s);
    fields.need("with_main", times.with_main).need("without_main", times.without_main);
}

void load(const Json& json, Usage& usage) {
    const Fields fields(json);
    fields.need("cpu_s", usage.cpu_s).need("system_s", usage.system_s);
    fields.need("page_faults", usage.page_faults).need("peak_pages", usage.peak_pages);
    fields.maybe("page_fault_s", usage.page_fault_s).maybe("page_release_s", usage.page_release_s);
    fields.maybe("other_load_s", usage.other_load_s).maybe("stolen_s", usage.stolen_s);
}

void load(const Json& json, OwnCost& cost) {
    const Fields fields(json);
    fields.need("start_and_exit_s", cost.start_and_exit_s).need("calls_s", cost.calls_s);
    fields.need("kernel_s", cost.kernel_s).need("collector_s", cost.collector_s);
}

void load(const Json& json, SocketRow& row) { load_columns(json, 0, row.socket, row.events); }

void load(const Json& json, Process& process) {
    const Fields fields(json);
    fields.need("pid", process.pid).maybe("rank", process.rank).maybe("job", process.job);
    fields.need("program", process.program).maybe("command", process.command).maybe("pinned_to", process.pinned_to);
    fields.maybe("started_at", process.started_at).maybe("written_at", process.written_at);
    fields.need("wall_s", process.wall_s).need("complete", process.complete).maybe("running", process.running);
    fields.maybe("partial", process.partial)
        .maybe("checkpoint_s", process.checkpoint_s)
        .maybe("writer", process.writer)
        .maybe("asked_threads", process.asked_threads);
}

void load(const Json& json, Machine& machine) {
    const Fields fields(json);
    fields.need("host", machine.host).maybe("cpu_name", machine.cpu_name).maybe("architecture", machine.architecture);
    fields.maybe("clock_hz", machine.clock_hz).maybe("sockets", machine.sockets);
    fields.maybe("numa_domains", machine.numa_domains).maybe("cpus", machine.cpus);
}

static Site load_site(const Fields& fields) {
    Site site;
    std::string kind;
    fields.need("kind", kind).need("name", site.name).maybe("function", site.function);
    fields.maybe("file", site.file)
        .maybe("line", site.line)
        .maybe("module", site.module)
        .maybe("labelled", site.labelled);
    const auto* const found = std::ranges::find(core::region_kinds, kind, &core::RegionKindInfo::name);
    require(found != core::region_kinds.end(), "its kind is unknown");
    site.kind = found->id;
    return site;
}

void load(const Json& json, Region& region) {
    const Fields fields(json);
    region.site = load_site(fields);
    fields.maybe("callers", region.callers).need("context", region.context).maybe("parent", region.parent);
    fields.maybe("in_team", region.in_team).maybe("recursive", region.recursive).maybe("open", region.open);
    fields.need("group", region.group).need("calls", region.calls).need("wall_s", region.wall_s);
    fields.maybe("shortest_s", region.shortest_s).maybe("mean_s", region.mean_s).maybe("longest_s", region.longest_s);
    for (const auto& category : core::categories) {
        if (category.id > last_category_of_first_release) region.team_s[category.id] = NAN;
        fields.maybe(category.team_key, region.team_s[category.id]);
    }
    fields.maybe("fork_s", region.fork_s).maybe("join_s", region.join_s);
    fields.maybe("overhead_s", region.overhead_s).need("threads", region.threads).maybe("sockets", region.sockets);
    fields.maybe("sync_s", region.sync_s).maybe("solo_s", region.solo_s).maybe("outermost_s", region.outermost_s);
    fields.maybe("open_calls", region.open_calls).maybe("open_s", region.open_s).maybe("mpi_s", region.mpi_s);
    fields.maybe("build_id", region.build_id).maybe("constructs", region.constructs).maybe("untimed", region.untimed);
    fields.maybe("open_team", region.open_team);
    load_thread_details(fields, region.threads);
}

}  // namespace likwid_auto::profile::input

namespace likwid_auto::profile {
namespace {

using input::Damage;
using input::Fields;
using input::Json;
using input::require;

constexpr std::size_t profile_limit_bytes = std::size_t{1} << 30;
constexpr std::size_t depth_limit = 16;

void check_groups(const Profile& profile) {
    for (const Region& region : profile.regions) {
        require(region.group < profile.groups.size(), "a region names a group that is not there");
        const auto fits = [&](const auto& row) {
            return row.events.size() == profile.groups[region.group].events.size();
        };
        require(std::ranges::all_of(region.threads, fits) && std::ranges::all_of(region.sockets, fits),
                "a row has not as many counts as its group has events");
    }
}

void check_nesting(const Profile& profile) {
    std::unordered_map<int, const Region*> contexts;
    for (const Region& region : profile.regions) {
        const Region* first = contexts.try_emplace(region.context, &region).first->second;
        require(first->site == region.site && first->parent == region.parent, "two regions claim one context");
    }
    std::unordered_map<int, const Region*> reached_from;
    for (const Region& start : profile.regions) {
        for (std::optional<int> context = start.context; context && contexts.contains(*context);) {
            const auto [visit, first_visit] = reached_from.try_emplace(*context, &start);
            require(first_visit || visit->second != &start, "a region encloses itself");
            context = first_visit ? contexts[*context]->parent : std::nullopt;
        }
    }
}

void check_format(const Json& document, const std::string& name) {
    if (std::string_view format; document["format"].get(format) != simdjson::SUCCESS || format != format_name) {
        throw InputError(
            fmt::format("{}: this JSON is not a likwid-auto profile; give the file that the run wrote", name));
    }
    int version = 0;
    Fields(document).need("version", version);
    if (version != format_version) {
        throw InputError(
            fmt::format("{}: the profile has version {}, and this release reads version {}; use a newer "
                        "likwid-auto",
                        name, version, format_version));
    }
}

Profile load_profile(const Json& document, const std::string& name) {
    check_format(document, name);
    Profile profile;
    const Fields fields(document);
    fields.maybe("token", profile.token).need("process", profile.process).need("machine", profile.machine);
    fields.need("groups", profile.groups).maybe("notes", profile.notes);
    fields.need("regions", profile.regions).maybe("gaps", profile.gaps).maybe("own_cost", profile.own_cost);
    fields.maybe("concurrency", profile.concurrency).maybe("usage", profile.usage).maybe("samples", profile.samples);
    fields.maybe("mpi", profile.mpi).maybe("history", profile.history).maybe("trace", profile.trace);
    check_groups(profile);
    check_nesting(profile);
    if (profile.samples) {
        require(std::ranges::all_of(profile.samples->rows, [&](auto& row) { return row.gap <= profile.gaps.size(); }),
                "samples name a gap that is not there");
    }
    return profile;
}

}  // namespace

Profile parse_profile(std::string_view text, const std::string& name) {
    simdjson::dom::parser parser;
    simdjson::dom::element document;
    auto error = parser.allocate(text.size(), depth_limit);
    if (error == simdjson::SUCCESS) error = parser.parse(text.data(), text.size()).get(document);
    if (error == simdjson::MEMALLOC) throw InputError(fmt::format("{}: there is too little memory to read it", name));
    try {
        require(error != simdjson::DEPTH_ERROR, "it is nested too deeply");
        if (error == simdjson::SUCCESS) return load_profile(document, name);
    } catch (const Damage& damage) {
        throw InputError(fmt::format("{}: the profile is damaged: {}", name, damage.what()));
    }
    throw InputError(fmt::format("{}: the profile is truncated or damaged: it is not valid JSON", name));
}

Profile read_profile(const std::filesystem::path& path) {
    return parse_profile(read_text_file(path, profile_limit_bytes), path.string());
}

}  // namespace likwid_auto::profile
