// perfmon: the reader of marker files.
#include <algorithm>
#include <climits>

#include "api/markers.h"
#include "api/session.h"
#include "config/groups/marker_columns.h"
#include "likwid-auto/likwid.h"

namespace likwid_auto::api {
namespace {

using profile::MarkerRegion;
using profile::MarkerRow;

template <typename Result>
Result with_region(int id, Result on_failure, const auto& body) {
    return with_session(on_failure, [&](Session& session) -> Result {
        MarkerRegion* region = element(session.regions, id);
        return region != nullptr ? body(*region) : on_failure;
    });
}

template <typename Result>
Result with_row(int id, int index, Result on_failure, const auto& body) {
    return with_region(id, on_failure, [&](MarkerRegion& region) -> Result {
        const MarkerRow* row = element(region.rows, index);
        return row != nullptr ? body(*row) : on_failure;
    });
}

Interval interval_of(const MarkerRow& row) {
    Interval interval{std::vector<profile::Count>(row.values.size()), row.seconds};
    for (std::size_t event = 0; event < row.values.size(); ++event) {
        if (std::isfinite(row.values[event])) interval.events[event].value = row.values[event];
    }
    return interval;
}

/// Finds out what the file's columns are, for each group whose own they may not be.
void identify_columns(Session& session, const profile::MarkerFile& file) {
    session.file_groups.clear();
    if (session.from_markers && file.header.writer() == profile::MarkerWriter::later_release) return;
    for (const MarkerRegion& region : file.regions) {
        const EventSet* set = element(session.groups, static_cast<int>(region.group));
        if (set == nullptr || set->request.empty() || region.rows.empty() || session.file_groups.contains(region.group))
            continue;
        const auto possible = config::possible_columns({set->request}, config::detect_architecture(),
                                                       file.header.writer(), current_settings());
        const auto fitting = std::ranges::find(possible, region.rows.front().values.size(),
                                               [](const auto& groups) { return groups.front().events.size(); });
        if (fitting != possible.end()) session.file_groups[region.group] = fitting->front();
    }
}

const profile::Group* file_group(const MarkerRegion& region) {
    const auto& groups = current_session()->file_groups;
    return groups.contains(region.group) ? &groups.at(region.group) : nullptr;
}

/// The file's column for one of the group's events, or -1. A sum over all memory channels stands under the first.
int column_of(const MarkerRegion& region, int event) {
    const profile::Group* stored = file_group(region);
    if (stored == nullptr) return event;
    const auto& events = current_session()->groups[region.group].group.events;
    const profile::Event* wanted = element(events, event);
    if (wanted == nullptr) return -1;
    auto found = std::ranges::find(stored->events, wanted->counter, &profile::Event::counter);
    if (found == stored->events.end() && &*std::ranges::find(events, wanted->name, &profile::Event::name) == wanted)
        found = std::ranges::find(stored->events, wanted->name, &profile::Event::name);
    return found == stored->events.end() ? -1 : static_cast<int>(found - stored->events.begin());
}

double metric_in_file(const MarkerRegion& region, const MarkerRow& row, int metric) {
    Session& session = *current_session();
    EventSet* set = element(session.groups, static_cast<int>(region.group));
    const profile::Metric* wanted = set != nullptr ? element(set->group.metrics, metric) : nullptr;
    if (wanted == nullptr) return not_a_number;
    const profile::Group* stored = file_group(region);
    if (stored == nullptr) return set->metric(metric, interval_of(row), session.machine);
    const auto same = std::ranges::find(stored->metrics, wanted->name, &profile::Metric::name);
    if (same == stored->metrics.end()) return not_a_number;
    profile::GroupFormulas formula({"", "", stored->events, {*same}});
    return formula.evaluate(interval_of(row).events, row.seconds, session.machine).front().value.value_or(not_a_number);
}

}  // namespace
}  // namespace likwid_auto::api

using namespace likwid_auto;
using namespace likwid_auto::api;

int perfmon_readMarkerFile(const char* path) {
    if (path == nullptr) return -EINVAL;
    return with_session(-EINVAL, [&](Session& session) {
        session.regions.clear();
        profile::MarkerFile file = profile::read_marker_file(path);
        // A program that reads back its own markers expects nothing else: neither its own row nor automatic regions.
        const auto is_ours = [](const MarkerRegion& region) { return is_marker(region.tag); };
        if (session.from_markers && std::ranges::any_of(file.regions, is_ours))
            std::erase_if(file.regions, std::not_fn(is_ours));
        identify_columns(session, file);
        session.regions = std::move(file.regions);
        return static_cast<int>(session.regions.size());
    });
}

void perfmon_destroyMarkerResults() {
    with_session(0, [](Session& session) {
        session.regions.clear();
        return 0;
    });
}

int perfmon_getNumberOfRegions() {
    return with_session(-EINVAL, [](Session& session) { return static_cast<int>(session.regions.size()); });
}

char* perfmon_getTagOfRegion(int region) {
    return with_region<char*>(region, nullptr, [](MarkerRegion& found) { return found.tag.data(); });
}

int perfmon_getGroupOfRegion(int region) {
    return with_region(region, -EINVAL, [](MarkerRegion& found) { return static_cast<int>(found.group); });
}

int perfmon_getEventsOfRegion(int region) {
    return with_region(region, -EINVAL, [](MarkerRegion& found) {
        if (file_group(found) != nullptr) return perfmon_getNumberOfEvents(static_cast<int>(found.group));
        return found.rows.empty() ? 0 : static_cast<int>(found.rows.front().values.size());
    });
}

int perfmon_getMetricsOfRegion(int region) {
    const int group = perfmon_getGroupOfRegion(region);
    return group < 0 ? group : perfmon_getNumberOfMetrics(group);
}

int perfmon_getThreadsOfRegion(int region) {
    return with_region(region, -EINVAL, [](MarkerRegion& found) { return static_cast<int>(found.rows.size()); });
}

int perfmon_getCpulistOfRegion(int region, int capacity, int* cpus) {
    if (cpus == nullptr || capacity < 0) return -EINVAL;
    return with_region(region, -EINVAL, [&](MarkerRegion& found) {
        const int count = std::min(capacity, static_cast<int>(found.rows.size()));
        std::ranges::transform(found.rows.begin(), found.rows.begin() + count, cpus, &MarkerRow::cpu);
        return count;
    });
}

int perfmon_getCountOfRegion(int region, int row) {
    return with_row(region, row, -EINVAL, [](const MarkerRow& found) {
        return found.calls > INT_MAX ? -EOVERFLOW : static_cast<int>(found.calls);
    });
}

double perfmon_getTimeOfRegion(int region, int row) {
    return with_row(region, row, not_a_number, [](const MarkerRow& found) { return found.seconds; });
}

double perfmon_getResultOfRegionThread(int region, int event, int row) {
    return with_row(region, row, not_a_number, [&](const MarkerRow& found) {
        const double* value = element(found.values, column_of(*element(current_session()->regions, region), event));
        return value != nullptr ? *value : not_a_number;
    });
}

double perfmon_getMetricOfRegionThread(int region, int metric, int row) {
    return with_row(region, row, not_a_number, [&](const MarkerRow& found) {
        return metric_in_file(*element(current_session()->regions, region), found, metric);
    });
}
