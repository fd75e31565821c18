#include "tools/collector/builder/profile_builder.h"

#include <fmt/format.h>
#include <fnmatch.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <set>

#include "config/machine/machine.h"
#include "support/text.h"
#include "tools/collector/builder/construct_builder.h"
#include "tools/collector/builder/gpu_regions.h"
#include "tools/collector/builder/mpi_builder.h"
#include "tools/collector/builder/stretch_names.h"
#include "tools/collector/builder/wall_time.h"

namespace likwid_auto::collector {
namespace {

constexpr std::string_view outer_suffix = ", outer";

bool matches_any(const std::vector<std::string>& patterns, const profile::Site& site) {
    return std::ranges::any_of(patterns, [&](const std::string& pattern) {
        return fnmatch(pattern.c_str(), site.name.c_str(), 0) == 0 ||
               (!site.function.empty() && fnmatch(pattern.c_str(), site.function.c_str(), 0) == 0);
    });
}

bool is_wanted(const config::Settings& settings, const profile::Site& site) {
    if (site.kind == core::RegionKind::program) return true;
    return (settings.include.empty() || matches_any(settings.include, site)) && !matches_any(settings.exclude, site);
}

/// Whether the settings leave a site out, whichever of its names it gets in the end. A kernel names the teams inside
/// it, and a thread costs little, so those are measured in any case.
bool may_be_skipped(const config::Settings& settings, const profile::Site& site) {
    if (site.kind != core::RegionKind::parallel && site.kind != core::RegionKind::marker) return false;
    profile::Site outer = site;
    outer.name += outer_suffix;
    return !site.labelled && !is_wanted(settings, site) && !(site.traits().is_team() && is_wanted(settings, outer));
}

std::string open_regions_note(const profile::Profile& profile) {
    constexpr std::size_t most_named = 20;
    std::set<std::string_view> names;
    for (const auto& region : profile.regions) {
        if (region.open) names.insert(region.site.name);
    }
    return names.empty() ? ""
                         : "still open, so their times are lower bounds, and their last calls are not counted: " +
                               first_few(names, most_named);
}

std::string pause_note(std::uint64_t paused_ns, double wall_s) {
    if (paused_ns == 0) return {};
    return fmt::format(
        "collection was paused for {:.3g} s of {:.3g} s: calls that began in that time are in no region, so it looks "
        "serial in the program's own row, which includes it",
        static_cast<double>(paused_ns) * 1e-9, wall_s);
}

std::string_view note_on(RunState state) {
    switch (state) {
        case RunState::running:
            return "this is a checkpoint: the program had not ended, so the events of its own row are n/a";
        case RunState::killed:
            return "the program ended without running its exit handlers (a signal or _exit), so the events of its own "
                   "row are n/a";
        case RunState::replaced: return "the program called exec, so the events of its own row are n/a";
        case RunState::exited: break;
    }
    return {};
}

bool has_kind(const profile::Profile& profile, core::RegionKind kind) {
    return std::ranges::any_of(profile.regions, [&](const auto& region) { return region.site.kind == kind; });
}

/// A thread whose start routine has no name goes by its own, if all that ran the routine agree on it but for a number.
void use_own_name(profile::Region& region) {
    profile::Site& site = region.site;
    if (site.kind != core::RegionKind::thread || !site.function.empty() || region.threads.empty()) return;
    const auto stem = [](const profile::ThreadRow& row) {
        return row.name.substr(0, row.name.find_last_not_of("0123456789 -_#:/") + 1);
    };
    const std::string name = stem(region.threads.front());
    if (name.empty() || !std::ranges::all_of(region.threads, [&](auto& row) { return stem(row) == name; })) return;
    const std::size_t place = site.name.rfind(" (");
    site.name = name + (place == std::string::npos ? " (" + site.name + ')' : site.name.substr(place));
}

/// Two directives on one line give a region inside another of the same name, which the report would add up. For
/// `teams distribute parallel for` with one team at a time, the inner one says it all. Otherwise the outer is renamed.
void tell_apart_nested(const RecordCopy& record, const std::vector<NamedSite>& sites,
                       std::vector<profile::Region>& regions) {
    const auto site_of = [&](int context) { return record.contexts[static_cast<std::size_t>(context) - 1].site - 1; };
    const auto is_league = [&](int context) { return record.sites[site_of(context)].entry.is_league != 0; };
    const auto is_team = [](const profile::Region& region) { return region.site.traits().is_team(); };
    std::set<int> outer;
    std::set<profile::Site> inner_sites;  // LLVM's runtime does not always let us see a league as their parent.
    for (const profile::Region& region : regions) {
        if (!is_team(region) || !region.in_team || is_league(region.context)) continue;
        inner_sites.insert(region.site);
        const std::uint32_t parents = site_of(region.parent.value_or(region.context));
        if (parents != site_of(region.context) && sites[parents].site == region.site) outer.insert(*region.parent);
    }
    std::set<int> dropped;
    std::set<profile::Site> now_outermost;
    for (const profile::Region& region : regions) {
        if (!is_team(region) || !is_league(region.context) || !inner_sites.contains(region.site)) continue;
        (region.threads.size() > 1 ? outer : dropped).insert(region.context);
        if (region.threads.size() <= 1) now_outermost.insert(region.site);
    }
    std::erase_if(regions,
                  [&](const profile::Region& region) { return is_team(region) && dropped.contains(region.context); });
    for (profile::Region& region : regions) {
        if (now_outermost.contains(region.site)) region.in_team = false;
        if (is_team(region) && outer.contains(region.context)) region.site.name += outer_suffix;
    }
}

/// A kernel's team has its label. If every call starts one, the team's row says it all, and has the waits too.
void merge_kernels_with_teams(std::vector<profile::Region>& regions) {
    std::map<int, std::uint64_t> launches;  // By the kernel's context.
    std::map<int, std::uint64_t> calls;
    for (const profile::Region& region : regions) {
        if (region.site.labelled && region.parent) launches[*region.parent] += region.calls + region.open_calls;
        if (region.site.kind == core::RegionKind::kernel) calls[region.context] += region.calls;
    }
    const auto has_team = [&](const profile::Region& region) {
        return region.site.kind == core::RegionKind::kernel && launches.contains(region.context);
    };
    std::erase_if(regions, [&](const profile::Region& region) {
        return has_team(region) && launches[region.context] >= calls[region.context];
    });
    for (profile::Region& region : regions) {
        if (has_team(region)) region.site.name += ", all calls";
    }
}

}  // namespace

ProfileBuilder::ProfileBuilder(const Application& application, const config::Planned& planned)
    : application_(application),
      planned_(planned),
      modules_(application.info(), application.program()),
      names_(modules_),
      construct_names_(modules_) {}

void ProfileBuilder::name_new_sites(const RecordCopy& record) {
    if (!machine_) {
        cpu_times_at_start_ = read_cpu_times(application_.allowed_cpus());
        machine_ = config::describe_machine(application_.allowed_cpus());
    }
    modules_.update(record);
    names_.update(record);
    construct_names_.update(record, names_.sites());
}

std::vector<std::size_t> ProfileBuilder::take_excluded_sites() {
    std::vector<std::size_t> excluded;
    for (; planned_.plan->has_filters && sites_judged_ < names_.sites().size(); ++sites_judged_) {
        if (may_be_skipped(planned_.settings, names_.sites()[sites_judged_].site)) excluded.push_back(sites_judged_);
    }
    has_excluded_sites_ = has_excluded_sites_ || !excluded.empty();
    return excluded;
}

void ProfileBuilder::name_samples(const RecordCopy& record, const SampleSet& samples,
                                  const std::function<bool()>& is_late) {
    name_new_sites(record);
    frame_names_.update(samples, record, is_late);
}

void ProfileBuilder::add_samples(const RecordCopy& record, const SampleSet& samples, const KeptContexts& kept,
                                 profile::Profile& profile) const {
    profile.samples = build_samples(samples, frame_names_, record, kept, profile);
    profile.notes.insert(profile.notes.end(), samples.notes.begin(), samples.notes.end());
    profile.notes.insert(profile.notes.end(), frame_names_.notes().begin(), frame_names_.notes().end());
    double all_s = 0;
    double waiting_s = 0;
    for (const auto& [key, weight] : samples.totals) {
        all_s += weight.seconds;
        if (key.stack != 0 && frame_names_.places()[samples.stacks[key.stack - 1].frame].awaits_lines)
            waiting_s += weight.seconds;
    }
    if (waiting_s > std::max(0.1 * all_s, 0.06))
        profile.notes.emplace_back(
            "some hot spots have no lines, since reading their debug information would have delayed the program; in a "
            "longer run it is read while the program works");
}

/// A region whose parent is left out hangs under the nearest ancestor that is not.
KeptContexts ProfileBuilder::name_and_filter(const RecordCopy& record, profile::Profile& profile) const {
    for (auto& region : profile.regions) {
        if (region.site.traits().on_device()) continue;
        const NamedSite& named = names_.sites()[record.contexts[static_cast<std::size_t>(region.context) - 1].site - 1];
        region.site = named.site;
        region.callers = named.callers;
        region.build_id = named.build_id;
    }
    tell_apart_nested(record, names_.sites(), profile.regions);
    merge_kernels_with_teams(profile.regions);
    const auto dropped =
        std::erase_if(profile.regions, [&](const auto& region) { return !is_wanted(planned_.settings, region.site); });
    const bool is_filtered = dropped != 0 || has_excluded_sites_;
    profile.process.partial = is_filtered || record.paused_ns != 0;
    if (is_filtered)
        profile.notes.emplace_back(
            "`include` or `exclude` left regions out; their time counts as that of what encloses them");

    KeptContexts nearest_kept(record.contexts.size() + 1);
    for (const auto& region : profile.regions) {
        if (!region.site.traits().on_device()) nearest_kept[static_cast<std::size_t>(region.context)] = region.context;
    }
    for (std::size_t i = 1; i < nearest_kept.size(); ++i) {
        if (!nearest_kept[i]) nearest_kept[i] = nearest_kept[record.contexts[i - 1].parent];
    }
    for (auto& region : profile.regions) {
        region.parent = nearest_kept[static_cast<std::size_t>(region.parent.value_or(0))];
        use_own_name(region);
    }
    const auto is_left_out = [&](std::optional<int> context) {
        return context && nearest_kept[static_cast<std::size_t>(*context)] != context;
    };
    std::erase_if(profile.gaps,
                  [&](const profile::Gap& gap) { return is_left_out(gap.after) || is_left_out(gap.before); });
    return nearest_kept;
}

profile::Usage ProfileBuilder::build_usage(const ProcessCopy& process, std::size_t threads) {
    constexpr double worth_pricing = 10'000;  // Fewer faults cannot cost enough for a finding.
    profile::Usage usage;
    usage.cpu_s = static_cast<double>(process.cpu_ns) * 1e-9;
    usage.system_s = static_cast<double>(process.system_ns) * 1e-9;
    usage.page_faults = static_cast<double>(process.page_faults);
    usage.peak_pages = static_cast<double>(process.peak_bytes) / static_cast<double>(sysconf(_SC_PAGESIZE));
    if (const auto now = read_cpu_times(application_.allowed_cpus()); now && cpu_times_at_start_) {
        usage.other_load_s = std::max(0.0, now->busy_s - cpu_times_at_start_->busy_s - usage.cpu_s);
        usage.stolen_s = std::max(0.0, now->stolen_s - cpu_times_at_start_->stolen_s);
    }
    if (const double repeated = usage.page_faults - usage.peak_pages; !page_prices_ && repeated > worth_pricing)
        page_prices_ = measure_page_prices(repeated, std::min(threads, application_.allowed_cpus().size()));
    if (page_prices_) {
        usage.page_fault_s = page_prices_->fault_s;
        usage.page_release_s = page_prices_->release_s;
    }
    return usage;
}

CollectorFacts ProfileBuilder::describe_collector(std::uint64_t build_began_ns, bool is_awaited) const {
    constexpr double usual_write_s = 0.001;  // Reading the record before this, and writing the files after it.
    const double building_s = static_cast<double>(core::clock_ns() - build_began_ns) * 1e-9;
    const double cpu_s = static_cast<double>(core::clock_ns(CLOCK_PROCESS_CPUTIME_ID) - cpu_at_start_ns_) * 1e-9;
    const KernelPrices prices = planned_.plan->perf_available ? usual_kernel_prices() : KernelPrices{};
    return {.cpu_s = std::max(0.0, cpu_s - building_s),
            .exit_s = is_awaited ? building_s + usual_write_s : 0,
            .cpus = application_.allowed_cpus().size(),
            .interrupt_s = prices.interrupt_s,
            .switch_s = prices.switch_s};
}

void ProfileBuilder::add_notes(const RecordCopy& record, RunState state, profile::Profile& profile) {
    for (const auto* source :
         {&planned_.problems, &planned_.warnings, &planned_.notes, &record.notes, &modules_.notes()}) {
        profile.notes.insert(profile.notes.end(), source->begin(), source->end());
    }
    const bool may_miss_regions =
        !has_kind(profile, core::RegionKind::parallel) &&
        (has_kind(profile, core::RegionKind::thread) || profile.mpi || application_.info().launcher_command);
    if (may_miss_regions && !static_runtime_) static_runtime_ = names_.has_static_runtime();
    unseen_regions_note_ =
        may_miss_regions && *static_runtime_
            ? "the program's OpenMP runtime is linked statically, so its parallel regions cannot be seen; "
              "link libgomp or libomp as a shared library"
            : "";
    const std::string damage =
        record.damaged
            ? "the program overwrote some of our memory: the rows there are missing or as of the last checkpoint"
        : record.out_of_memory
            ? "the collector had no memory for the latest regions, which are missing; raise 'ulimit -v'"
            : "";
    const std::string refusals = record.refused_markers ? "some marker calls were refused and are not counted, as "
                                                          "happens in a signal handler that has interrupted the library"
                                                        : "";
    for (const std::string& note : {unseen_regions_note_, damage, refusals, std::string(note_on(state)),
                                    open_regions_note(profile), pause_note(record.paused_ns, profile.process.wall_s)}) {
        if (!note.empty()) profile.notes.push_back(note);
    }
}

profile::Profile ProfileBuilder::build(const RecordCopy& record, RunState state, const SampleSet* samples,
                                       const Recording& recording) {
    const std::uint64_t now_ns = core::clock_ns();
    const double now_s = static_cast<double>(core::clock_ns(CLOCK_REALTIME)) * 1e-9;
    name_new_sites(record);
    if (samples != nullptr) {
        constexpr std::uint64_t budget_ns = 35'000'000;  // The application may be waiting to exit.
        const std::uint64_t until_ns = core::clock_ns(CLOCK_THREAD_CPUTIME_ID) + budget_ns;
        name_samples(record, *samples, [&] { return core::clock_ns(CLOCK_THREAD_CPUTIME_ID) > until_ns; });
    }
    const core::ProcessInfo& info = application_.info();
    RunFacts run;
    run.seconds_per_tick = info.anchor.ns_per_tick() * 1e-9;
    run.wall_s = static_cast<double>(core::elapsed(info.start_ns, now_ns)) * 1e-9;
    run.before_measuring_s = static_cast<double>(core::elapsed(info.start_ns, info.anchor.ns)) * 1e-9;
    run.exited = state == RunState::exited;
    run.thread_name = application_.thread_name();

    if (!started_at_) started_at_ = now_s - run.wall_s;

    profile::Profile profile;
    profile.token = application_.token();
    profile.groups = planned_.groups;
    profile.machine = *machine_;
#if defined(__x86_64__)  // Elsewhere the counter's rate has nothing to do with the CPU's clock.
    if (info.ticks_from_cpu) profile.machine.clock_hz = 1 / run.seconds_per_tick;
#endif
    profile.process = {info.pid,
                       planned_.settings.rank,
                       planned_.settings.job,
                       application_.program(),
                       application_.command(),
                       {planned_.plan->cpus.begin(), planned_.plan->cpus.begin() + planned_.plan->cpu_count},
                       *started_at_,
                       now_s,
                       run.wall_s,
                       run.exited && !record.damaged && !record.out_of_memory,
                       state == RunState::running};
    profile.process.asked_threads = planned_.settings.asked_threads;
    profile.regions = build_regions(record, *planned_.plan, run);
    add_constructs(record,
                   samples != nullptr ? with_hottest_lines(construct_names_, *samples, frame_names_, record)
                                      : construct_names_.constructs(),
                   run, profile.regions);
    profile.concurrency = build_concurrency(record.process, run);
    profile.gaps = build_gaps(record, run);
    if (run.exited && record.process.cpu_ns != 0)
        profile.usage =
            build_usage(record.process, profile.regions.empty() ? 1 : profile.regions.front().threads.size());
    add_gpu_regions(record, profile);
    const KeptContexts kept = name_and_filter(record, profile);
    add_mpi(record, construct_names_.constructs(), kept, run, profile);
    add_notes(record, state, profile);
    if (samples != nullptr) add_samples(record, *samples, kept, profile);
    if (!recording.history.empty()) profile.history = build_history(recording, record.process.start_up, run);
    if (recording.trace) {
        profile.trace = build_trace(*recording.trace, record, construct_names_.constructs(), run);
        profile.notes.insert(profile.notes.end(), recording.trace->notes.begin(), recording.trace->notes.end());
    }
    profile.own_cost = estimate_own_cost(record, profile, run, describe_collector(now_ns, run.exited));
    return profile;
}

}  // namespace likwid_auto::collector
