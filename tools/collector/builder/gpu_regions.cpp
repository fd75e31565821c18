#include "tools/collector/builder/gpu_regions.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace likwid_auto::collector {
namespace {

using core::GpuEvent;
using core::GpuText;
using GpuRowCopy = RowCopy<core::GpuTotals>;

struct GpuNames {
    std::vector<std::string_view> tags;
    std::vector<std::vector<GpuEvent>> columns;  // Of each group.
};

GpuNames add_gpu_groups(const RecordCopy& record, std::vector<profile::Group>& groups) {
    GpuNames names;
    for (const auto& [entry, text] : record.gpu_texts) {
        if (entry.role == GpuText::tag) names.tags.emplace_back(text);
        if (entry.role == GpuText::group) {
            groups.push_back({text, "Work that GPU markers launched", {}, {}});
            names.columns.emplace_back();
        }
        if (entry.role != GpuText::column || names.columns.empty()) continue;
        const bool known = entry.event < GpuEvent::unavailable;
        groups.back().events.push_back({text, fmt::format("GPU{}", names.columns.back().size()), false,
                                        std::string(known ? "" : core::gpu_event_unavailable)});
        names.columns.back().push_back(entry.event);
    }
    return names;
}

profile::Count gpu_count(const core::GpuTotals& totals, GpuEvent event) {
    if (event >= GpuEvent::unavailable || std::isnan(totals[event])) return {};
    if (event == GpuEvent::busy_seconds) return {totals[event], totals.busy_coverage};
    return {totals[event], event == GpuEvent::energy_joules ? totals.energy_coverage : 1};
}

void add_device(profile::Region& region, const GpuRowCopy& row, const std::vector<GpuEvent>& columns) {
    profile::ThreadRow& device = region.threads.emplace_back();
    device.thread = static_cast<int>(row.key.thread);
    device.calls = row.totals.calls;
    device.seconds[core::Activity::work] = static_cast<double>(row.totals.wall_ns) * 1e-9;
    for (const GpuEvent event : columns) device.events.push_back(gpu_count(row.totals, event));
    region.calls = std::max(region.calls, device.calls);
    region.wall_s = std::max(region.wall_s, device.work_s());
    region.open = region.open || row.open;
}

void add_gpu_notes(const RecordCopy& record, std::vector<std::string>& notes) {
    if (std::ranges::any_of(record.gpu_rows, [](const auto& row) { return row.totals.unsettled != 0; }))
        notes.emplace_back("GPU work that CUPTI had not yet reported when this was written is not counted");
    if (std::ranges::any_of(record.gpu_rows, [](const auto& row) { return row.totals[GpuEvent::energy_joules] > 0; }))
        notes.emplace_back(
            "energy-joules is an estimate: the whole board's energy while the region's work ran, interpolated "
            "between steps of NVML's counter");
}

}  // namespace

void add_gpu_regions(const RecordCopy& record, profile::Profile& profile) {
    const std::size_t first_group = profile.groups.size();
    const GpuNames names = add_gpu_groups(record, profile.groups);
    std::map<std::pair<std::uint32_t, std::size_t>, std::vector<const GpuRowCopy*>> by_tag_and_group;
    for (const GpuRowCopy& row : record.gpu_rows) {
        const bool named = row.key.context - 1 < names.tags.size() && row.key.group < names.columns.size();
        if (named && (row.totals.calls != 0 || row.open))
            by_tag_and_group[{row.key.context, row.key.group}].push_back(&row);
    }
    for (const auto& [key, rows] : by_tag_and_group) {
        const auto [tag, group] = key;
        profile::Region& region = profile.regions.emplace_back();
        region.site.kind = core::RegionKind::gpu;
        region.site.name = names.tags[tag - 1];
        region.context = static_cast<int>(record.contexts.size() + tag);
        region.group = first_group + group;
        for (const GpuRowCopy* row : rows) {
            if (row->totals.wanted != 0) add_device(region, *row, names.columns[group]);
        }
        if (region.threads.empty()) add_device(region, *rows.front(), names.columns[group]);
    }
    add_gpu_notes(record, profile.notes);
}

std::string gpu_file_setting(const RecordCopy& record) {
    const auto found = std::ranges::find(record.gpu_texts, GpuText::file, [](auto& text) { return text.entry.role; });
    return found == record.gpu_texts.end() ? "" : found->text;
}

profile::Profile gpu_part(const profile::Profile& profile, std::size_t cpu_groups) {
    profile::Profile part;
    part.token = profile.token;
    part.groups.assign(profile.groups.begin() + static_cast<std::ptrdiff_t>(cpu_groups), profile.groups.end());
    for (const profile::Region& region : profile.regions) {
        if (!region.site.traits().on_device() || region.calls == 0) continue;
        profile::Region& copy = part.regions.emplace_back(region);
        copy.group -= cpu_groups;
        for (auto& row : copy.threads) row.cpu = row.thread;
    }
    return part;
}

}  // namespace likwid_auto::collector
