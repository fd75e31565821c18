#include "tools/report/trace/timeline.h"

#include "profile/trace_file.h"
#include "tools/report/model/wording.h"
#include "tools/report/trace/track_builder.h"

namespace likwid_auto::report {
namespace {

using core::TraceKind;
using profile::TraceBlock;

constexpr std::uint64_t still_open = UINT64_MAX;

struct LaunchTicks {
    std::uint64_t start = 0;
    std::uint64_t end = still_open;
};

profile::TraceReader open_trace(const Source& source) {
    std::error_code error;
    const auto real = std::filesystem::canonical(source.path, error);
    return {profile::trace_path(error ? source.path : real), source.token};
}

/// Sorted by their starts. Those whose ends were dropped are left out.
std::vector<LaunchTicks> find_launches(const Source& source, bool lacks_ends) {
    struct Open {
        std::uint64_t start;
        std::uint32_t context;
    };
    std::vector<LaunchTicks> launches;
    std::map<std::uint32_t, std::vector<Open>> open_by_track;
    std::map<std::uint32_t, core::TraceEvent> last_by_track;
    profile::TraceReader reader = open_trace(source);
    for (TraceBlock block; reader.next(block);) {
        std::vector<Open>& open = open_by_track[block.track];
        core::TraceEvent& last = last_by_track[block.track];
        if (block.dropped != 0) open.clear();
        for (const core::TraceEvent& event : block.events) {
            if (event.kind == TraceKind::launched) open.push_back({event.ticks, event.context});
            // A marker cannot end while its thread idles in the team.
            const bool idled =
                !open.empty() && last.activity == Activity::closing && last.context == open.back().context;
            if (event.kind == TraceKind::closed && idled) {
                launches.push_back({open.back().start, event.ticks});
                open.pop_back();
            }
            last = event;
        }
    }
    for (const auto& [track, open] : open_by_track) {
        for (const Open& launch : open) {
            if (!lacks_ends) launches.push_back({launch.start});
        }
    }
    std::ranges::sort(launches, {}, &LaunchTicks::start);
    return launches;
}

const Region* program_of(const Report& report, std::size_t process) {
    for (const Region& region : report.regions) {
        if (region.site.kind != RegionKind::program) continue;
        if (std::ranges::binary_search(region.measurements.front().parts, process, {}, &ProcessPart::process))
            return &region;
    }
    return nullptr;
}

bool is_main(core::TraceOwner owner) { return owner.thread == 0 && owner.is_worker == 0; }

std::string track_name(const Report& report, std::size_t process, core::TraceOwner owner) {
    if (is_main(owner)) return "thread 0 (main)";
    if (owner.is_worker != 0)
        return fmt::format(fmt::runtime(owner.by_creation != 0 ? "OpenMP worker {}" : "thread {}"), owner.thread);
    std::string name = fmt::format("pthread {}", owner.thread);
    const Region* program = program_of(report, process);
    if (program == nullptr) return name;
    const auto part = std::ranges::lower_bound(program->measurements.front().parts, process, {}, &ProcessPart::process);
    const auto row = std::ranges::find_if(
        part->threads, [&](const ThreadRow& one) { return one.created && std::cmp_equal(one.thread, owner.thread); });
    return row == part->threads.end() || row->name.empty() ? name : fmt::format("{} ({})", name, row->name);
}

}  // namespace

bool is_traced(const Report& report) {
    return std::ranges::any_of(report.sources, [](const Source& source) { return source.trace.has_value(); });
}

Timeline::Timeline(const Report& report) : report_(report), labels_(report) {
    if (!is_traced(report))
        throw InputError("this run has no trace; run it again with likwid-auto --trace, or with LIKWID_AUTO_TRACE=1");
    alignment_ = align_clocks(report.sources);
    for (std::size_t process = 0; process < report.sources.size(); ++process) {
        if (report.sources[process].trace) survey(process);
    }
}

void Timeline::survey(std::size_t process) {
    const Source& source = report_.sources[process];
    Survey& survey = surveys_.emplace_back(Survey{process});
    std::map<std::uint32_t, core::TraceOwner> owners;
    std::uint64_t events = 0;
    std::uint64_t dropped = 0;
    profile::TraceReader reader = open_trace(source);
    for (TraceBlock block; reader.next(block);) {
        owners.emplace(block.track, block.owner);
        events += block.events.size();
        dropped += block.dropped;
        if (!block.events.empty()) survey.last_ticks = std::max(survey.last_ticks, block.events.back().ticks);
    }
    // The file of a killed run can have more than its last checkpoint has counted. One that was cut short has less.
    const std::uint64_t lost_at_end = core::elapsed(events + dropped, source.trace->events + source.trace->dropped);
    survey.lacks_ends = lost_at_end != 0;
    events_ += events;
    dropped_ += dropped + lost_at_end;

    // The main thread has a track even if it has had no event.
    if (std::ranges::none_of(owners, [](const auto& item) { return is_main(item.second); }))
        owners.emplace(core::TraceRing::most_rings, core::TraceOwner());
    std::vector<std::pair<std::uint32_t, core::TraceOwner>> sorted(owners.begin(), owners.end());
    std::ranges::stable_sort(sorted, {}, [](const auto& item) {
        return std::pair(!is_main(item.second) && item.second.by_creation != 0, item.second.thread);
    });
    for (const auto& [number, owner] : sorted) {
        survey.tracks[number] = static_cast<std::uint32_t>(tracks_.size());
        tracks_.push_back({process, owner, track_name(report_, process, owner)});
    }
}

void Timeline::read_process(const Survey& survey, const SpanSink& sink) {
    const Source& source = report_.sources[survey.process];
    const ProcessClock clock = alignment_.clocks[survey.process];
    const auto to_ns = [&](double since_start_s) {
        constexpr double latest_ns = 1e18;
        return std::llround(std::fmin(std::fmax(0, (clock.start_s + clock.rate * since_start_s) * 1e9), latest_ns));
    };
    const auto time_of = [&](std::uint64_t ticks) -> std::int64_t {
        return to_ns(source.trace->start_s + static_cast<double>(ticks) * source.trace->seconds_per_tick);
    };
    const std::int64_t end_ns = std::max<std::int64_t>(to_ns(source.process.wall_s), time_of(survey.last_ticks));
    const std::vector<LaunchTicks> launches = find_launches(source, survey.lacks_ends);
    const auto launch_of = [&](const core::TraceEvent& joined) {
        const std::uint64_t start = core::elapsed(joined.detail, joined.ticks);
        const auto found = std::ranges::lower_bound(launches, start, {}, &LaunchTicks::start);
        if (found == launches.end() || found->start != start) return LaunchTimes{time_of(start), std::nullopt};
        return LaunchTimes{time_of(start), found->end == still_open ? end_ns : time_of(found->end)};
    };

    ProcessLabels labels(report_, source, labels_);
    std::map<std::uint32_t, TrackBuilder> builders;
    const Region* program = program_of(report_, survey.process);
    for (const auto& [number, track] : survey.tracks) {
        const core::TraceOwner owner = tracks_[track].owner;
        TrackBuilder& builder =
            builders.try_emplace(number, track, owner.is_worker != 0, report_.shows_all_regions(), labels, sink)
                .first->second;
        if (is_main(owner) && program != nullptr)
            builder.begin_program(labels_.of_region(static_cast<std::size_t>(program - report_.regions.data())),
                                  to_ns(0));
    }
    profile::TraceReader reader = open_trace(source);
    for (TraceBlock block; reader.next(block);) {
        const auto builder = builders.find(block.track);
        // The file of a live run has grown since the survey.
        std::erase_if(block.events, [&](const core::TraceEvent& event) { return event.ticks > survey.last_ticks; });
        if (builder == builders.end() || block.events.empty()) continue;
        if (block.dropped != 0) builder->second.skip_to(time_of(block.events.front().ticks));
        for (const core::TraceEvent& event : block.events)
            builder->second.add(event, time_of(event.ticks),
                                event.kind == TraceKind::joined ? launch_of(event) : LaunchTimes());
    }
    for (auto& [number, builder] : builders) {
        if (survey.lacks_ends) builder.skip_to(end_ns);
        builder.finish(end_ns, source.process.complete);
    }
}

void Timeline::read(const SpanSink& sink) {
    for (const Survey& survey : surveys_) read_process(survey, sink);
}

std::string Timeline::summary() const {
    const auto number = [](std::uint64_t count) { return count_text({static_cast<double>(count)}); };
    std::string text = fmt::format("The trace has {} events of {}; {} dropped.", number(events_),
                                   counted_noun(tracks_.size(), "thread"),
                                   dropped_ == 0 ? "none were" : number(dropped_) + " more were");
    if (const std::size_t untraced = report_.sources.size() - surveys_.size(); untraced != 0)
        text += fmt::format(" It lacks {} of the {} processes.", untraced, report_.sources.size());
    return text;
}

}  // namespace likwid_auto::report
