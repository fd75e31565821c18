#include "api/markers.h"

#include "core/record/api_protocol.h"

#pragma weak likwid_auto_marker_group
#pragma weak likwid_auto_marker_counts
#pragma weak likwid_auto_is_marker

namespace likwid_auto::api {

int marker_group() { return likwid_auto_marker_group != nullptr ? likwid_auto_marker_group() : -1; }

CpuResults marker_results(int group, int thread, std::size_t event_count) {
    const auto interval = [&](bool last_only) {
        Interval result;
        std::vector<double> values(event_count);
        values.resize(static_cast<std::size_t>(likwid_auto_marker_counts(
            group, thread, last_only, values.data(), static_cast<int>(values.size()), &result.seconds)));
        for (const double value : values) result.events.push_back(profile::to_count({value}));
        return result;
    };
    return {interval(false), interval(true)};
}

bool is_marker(const std::string& tag) { return likwid_auto_is_marker(tag.c_str()); }

}  // namespace likwid_auto::api
