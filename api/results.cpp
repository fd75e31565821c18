// perfmon: results, names and the list of groups.
#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "api/markers.h"
#include "api/session.h"
#include "config/groups/groups.h"
#include "likwid-auto/likwid.h"

namespace likwid_auto::api {
namespace {

using Span = Interval CpuResults::*;

template <typename Result>
Result with_group(int id, Result on_failure, const auto& body) {
    return with_session(on_failure, [&](Session& session) -> Result {
        EventSet* set = session.group(id);
        return set != nullptr ? body(*set) : on_failure;
    });
}

/// What the program has counted through this API, or else what its markers have.
CpuResults* results_of(EventSet& set, int group, int thread) {
    const Session& session = *current_session();
    CpuResults* results = element(set.results, thread);
    if (results != nullptr && session.from_markers && session.active < 0)
        *results = marker_results(group < 0 ? marker_group() : group, thread, set.group.events.size());
    return results;
}

double result_of(Span span, int group, int event, int thread) {
    return with_group(group, not_a_number, [&](EventSet& set) {
        const CpuResults* results = results_of(set, group, thread);
        const profile::Count* count = results != nullptr ? element((results->*span).events, event) : nullptr;
        return count != nullptr ? count->value.value_or(not_a_number) : not_a_number;
    });
}

double metric_of(Span span, int group, int metric, int thread) {
    return with_group(group, not_a_number, [&](EventSet& set) {
        const CpuResults* results = results_of(set, group, thread);
        return results != nullptr ? set.metric(metric, results->*span, current_session()->machine) : not_a_number;
    });
}

double time_of(Span span, int group) {
    return with_group(group, not_a_number, [&](EventSet& set) {
        double longest = 0;
        for (int thread = 0; thread < std::ssize(set.results); ++thread)
            longest = std::max(longest, (results_of(set, group, thread)->*span).seconds);
        return longest;
    });
}

char* text_of(int group, const auto& pick) { return with_group<char*>(group, nullptr, pick); }

template <typename Item>
char* item_text(int group, std::vector<Item> profile::Group::*list, int index, std::string Item::*text) {
    return text_of(group, [&](EventSet& set) {
        Item* item = element(set.group.*list, index);
        return item != nullptr ? (item->*text).data() : nullptr;
    });
}

char** copy_texts(const std::vector<config::GroupDefinition>& groups, const auto& pick) {
    auto** texts = static_cast<char**>(std::calloc(groups.size() + 1, sizeof(char*)));
    for (std::size_t i = 0; texts != nullptr && i < groups.size(); ++i) texts[i] = strdup(pick(groups[i]).c_str());
    return texts;
}

}  // namespace
}  // namespace likwid_auto::api

using namespace likwid_auto;
using namespace likwid_auto::api;

double perfmon_getResult(int group, int event, int thread) {
    return result_of(&CpuResults::total, group, event, thread);
}

double perfmon_getLastResult(int group, int event, int thread) {
    return result_of(&CpuResults::last, group, event, thread);
}

double perfmon_getMetric(int group, int metric, int thread) {
    return metric_of(&CpuResults::total, group, metric, thread);
}

double perfmon_getLastMetric(int group, int metric, int thread) {
    return metric_of(&CpuResults::last, group, metric, thread);
}

double perfmon_getTimeOfGroup(int group) { return time_of(&CpuResults::total, group); }

double perfmon_getLastTimeOfGroup(int group) { return time_of(&CpuResults::last, group); }

int perfmon_getNumberOfGroups() {
    return with_session(-EINVAL, [](Session& session) { return static_cast<int>(session.groups.size()); });
}

int perfmon_getNumberOfThreads() {
    return with_session(-EINVAL, [](Session& session) { return static_cast<int>(session.cpus.size()); });
}

int perfmon_getIdOfActiveGroup() {
    return with_session(-EINVAL, [](Session& session) { return session.active_id(); });
}

int perfmon_getNumberOfEvents(int group) {
    return with_group(group, -EINVAL, [](EventSet& set) { return static_cast<int>(set.group.events.size()); });
}

int perfmon_getNumberOfMetrics(int group) {
    return with_group(group, -EINVAL, [](EventSet& set) { return static_cast<int>(set.group.metrics.size()); });
}

char* perfmon_getEventName(int group, int event) {
    return item_text(group, &profile::Group::events, event, &profile::Event::name);
}

char* perfmon_getCounterName(int group, int event) {
    return item_text(group, &profile::Group::events, event, &profile::Event::counter);
}

char* perfmon_getMetricName(int group, int metric) {
    return item_text(group, &profile::Group::metrics, metric, &profile::Metric::name);
}

char* perfmon_getGroupName(int group) {
    return text_of(group, [](EventSet& set) { return set.group.name.data(); });
}

char* perfmon_getGroupInfoShort(int group) {
    return text_of(group, [](EventSet& set) { return set.group.description.data(); });
}

char* perfmon_getGroupInfoLong(int group) {
    return text_of(group, [](EventSet& set) { return set.help.data(); });
}

int perfmon_getGroups(char*** names, char*** short_infos, char*** long_infos) {
    if (names == nullptr || short_infos == nullptr || long_infos == nullptr) return -EINVAL;
    return guarded(-EINVAL, [&] {
        const auto groups = config::list_groups(config::detect_architecture(), current_settings()).groups;
        *names = copy_texts(groups, [](const auto& definition) { return definition.group.name; });
        *short_infos = copy_texts(groups, [](const auto& definition) { return definition.group.description; });
        *long_infos = copy_texts(groups, [](const auto& definition) { return definition.help; });
        return static_cast<int>(groups.size());
    });
}

void perfmon_returnGroups(int count, char** names, char** short_infos, char** long_infos) {
    for (char** texts : {names, short_infos, long_infos}) {
        for (int i = 0; texts != nullptr && i < count && texts[i] != nullptr; ++i) std::free(texts[i]);
        std::free(texts);
    }
}
