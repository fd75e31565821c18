#include "tools/report/trace/labels.h"

#include "tools/report/model/short_names.h"
#include "tools/report/model/wording.h"

namespace likwid_auto::report {

LabelList::LabelList(const Report& report) : report_(report), names_(short_names(report)), shown_(names_.size()) {
    for (const std::size_t region : report.shown) shown_[region] = true;
}

std::uint32_t LabelList::number_of(Label label) {
    const auto [place, is_new] = numbers_.try_emplace(label, static_cast<std::uint32_t>(labels_.size()));
    if (is_new) labels_.push_back(std::move(label));
    return place->second;
}

std::uint32_t LabelList::of_region(std::size_t region) {
    const core::RegionKindInfo& kind = report_.regions[region].site.traits();
    const std::string_view colour = kind.is_team() ? "work_s" : kind.is_whole_life() ? "life" : "marker";
    return number_of({names_[region], kind.name, colour, region});
}

ProcessLabels::ProcessLabels(const Report& report, const Source& source, LabelList& list)
    : source_(source),
      list_(list),
      fork_(list.number_of({"starting the team", "fork", "runtime_s"})),
      dropped_(list.number_of({"dropped events", "dropped", "dropped"})) {
    contexts_.push_back({list.number_of({"a region that is newer than the last checkpoint", "region", "marker"}), {}});
    for (const profile::Trace::Context& stored : source.trace->contexts) {
        const auto region = source.traced_regions.find(static_cast<int>(contexts_.size()));
        TracedContext& context = contexts_.emplace_back(TracedContext{{}, stored.parent, false, stored.is_team});
        if (region == source.traced_regions.end()) continue;
        const RegionKind kind = report.regions[region->second].site.kind;
        if (kind == RegionKind::program)
            continue;  // Its span comes from the profile, since it starts before the trace.
        context.label = list.of_region(region->second);
        context.is_shown = list.is_shown(region->second);
        context.is_thread = kind == RegionKind::thread;
    }
}

std::string ProcessLabels::name_of(Activity activity, std::uint64_t site) const {
    const profile::Trace& trace = *source_.trace;
    if (activity == Activity::mpi && site - 1 < trace.mpi_places.size())
        return mpi_call_text(trace.mpi_places[site - 1].function, trace.mpi_places[site - 1].caller);
    if (activity != Activity::mpi && site - 1 < trace.constructs.size() && !trace.constructs[site - 1].empty())
        return short_name(trace.constructs[site - 1]);
    switch (activity) {
        case Activity::work: return "task";
        case Activity::barrier: return "barrier or taskwait";
        case Activity::closing: return "closing barrier";
        default: return std::string(core::activities[activity].name);
    }
}

std::uint32_t ProcessLabels::of(Activity activity, std::uint64_t site) {
    const profile::Trace& trace = *source_.trace;
    if (site > std::max(trace.mpi_places.size(), trace.constructs.size())) site = 0;
    const auto [place, is_new] = known_[activity].try_emplace(site);
    if (!is_new) return place->second;
    const core::ActivityInfo& info = core::activities[activity];
    return place->second = list_.number_of(activity == Activity::work
                                               ? Label{name_of(activity, site), "task", "task"}
                                               : Label{name_of(activity, site), info.key.substr(0, info.key.rfind('_')),
                                                       core::categories[info.category].key});
}

}  // namespace likwid_auto::report
