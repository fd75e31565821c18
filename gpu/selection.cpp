#include "gpu/selection.h"

#include <algorithm>
#include <numeric>

#include "core/record/plan.h"
#include "support/text.h"

namespace likwid_auto::gpu {
namespace {

using core::GpuEvent;

constexpr std::string_view activity_group = "ACTIVITY";

struct Variable {
    const char* name;
    std::string_view value;
};

/// Reads the variable `newer`, or `older` if that is unset. An empty variable counts as unset.
Variable either_variable(const char* newer, const char* older) {
    for (const char* name : {newer, older}) {
        if (const auto value = trim(environment(name)); !value.empty()) return {name, value};
    }
    return {newer, {}};
}

GpuEvent event_named(std::string_view name) {
    std::string wanted = upper(name);
    std::ranges::replace(wanted, '_', '-');
    return static_cast<GpuEvent>(std::ranges::find(core::gpu_event_names, wanted, upper) -
                                 core::gpu_event_names.begin());
}

bool is_measured(const Column& column) { return column.event != GpuEvent::unavailable; }

/// Each requested event keeps its column even if we cannot measure it, as readers of LIKWID's file expect. If none can
/// be measured, all of our own events are appended.
Group parse_group(std::string_view text) {
    Group group{upper(text) == activity_group ? std::string(activity_group) : std::string(text), {}};
    for (const std::string_view item : split(text, ',')) {
        if (item.empty() || group.name == activity_group) continue;
        const std::string_view name = trim(item.substr(0, item.find(':')));
        if (name.empty()) throw InputError(in_quotes(item) + " names no event; write EVENT or EVENT:GPU0");
        const GpuEvent event = event_named(name);
        const bool known = event != GpuEvent::unavailable;
        group.columns.push_back({std::string(known ? core::gpu_event_names[std::size_t(event)] : name), event});
    }
    if (std::ranges::none_of(group.columns, is_measured)) {
        for (std::size_t i = 0; i < core::gpu_event_names.size(); ++i)
            group.columns.push_back({std::string(core::gpu_event_names[i]), static_cast<GpuEvent>(i)});
    }
    constexpr std::size_t most_events = 64;
    if (group.columns.size() > most_events)
        throw InputError(fmt::format("a group has more than {} events", most_events));
    return group;
}

std::string unavailable_events(const std::vector<Group>& groups) {
    std::string names;
    for (const Group& group : groups) {
        for (const Column& column : group.columns) {
            if (!is_measured(column)) names += (names.empty() ? "" : ", ") + in_quotes(column.name);
        }
    }
    return names;
}

}  // namespace

std::vector<int> parse_devices(std::string_view text, int device_count) {
    std::vector<int> devices;
    for (const std::string_view item : split(text, ',')) {
        if (item.empty()) continue;
        const auto ends = split(item, '-');
        const auto first = parse_number<int>(ends.front());
        const auto last = parse_number<int>(ends.back());
        if (ends.size() > 2 || !first || !last || *first > *last)
            throw InputError(in_quotes(item) + " is no GPU number or range; write a list such as 0,2-3");
        if (*last >= device_count)
            throw InputError(fmt::format("there is no GPU {}; CUDA shows {}, numbered from 0", *last, device_count));
        for (int device = *first; device <= *last; ++device) {
            if (std::ranges::count(devices, device) == 0) devices.push_back(device);
        }
    }
    if (devices.empty()) throw InputError("it names no GPU; write a list such as 0,2-3");
    return devices;
}

std::vector<Group> parse_groups(std::string_view text) {
    std::vector<Group> groups;
    for (const std::string_view item : split(text, '|')) {
        if (!item.empty()) groups.push_back(parse_group(item));
        if (groups.size() > core::max_groups)
            throw InputError(fmt::format("there are more than {} groups", core::max_groups));
    }
    if (groups.empty()) groups.push_back(parse_group(activity_group));
    return groups;
}

Selection read_selection(int device_count) {
    Selection selection;
    selection.devices.resize(static_cast<std::size_t>(device_count));
    std::iota(selection.devices.begin(), selection.devices.end(), 0);
    selection.groups = parse_groups(activity_group);
    selection.file = either_variable("LIKWID_NVMON_FILEPATH", "LIKWID_GPUFILEPATH").value;

    const auto apply = [&](const Variable& variable, std::string_view instead, auto&& parse) {
        try {
            if (!variable.value.empty()) parse(variable.value);
        } catch (const InputError& error) {
            selection.problems.push_back(fmt::format("{}: {} (using {})", variable.name, error.what(), instead));
        }
    };
    apply(either_variable("LIKWID_NVMON_GPUS", "LIKWID_GPUS"), "all GPUs", [&](std::string_view text) {
        selection.devices = parse_devices(text, device_count);
        selection.devices_named = true;
    });
    const Variable events = either_variable("LIKWID_NVMON_EVENTS", "LIKWID_GEVENTS");
    apply(events, activity_group, [&](std::string_view text) { selection.groups = parse_groups(text); });
    if (const std::string names = unavailable_events(selection.groups); !names.empty())
        selection.problems.push_back(fmt::format("{}: {}; n/a: {}", events.name, core::gpu_event_unavailable, names));
    return selection;
}

}  // namespace likwid_auto::gpu
