// The markers of this process, which liblikwid_auto.so measures. A program without markers does not load it.
#pragma once

#include "api/event_set.h"

namespace likwid_auto::api {

/// The markers' active group, or -1 if nothing is being measured.
[[nodiscard]] int marker_group();

/// What the markers have counted on a thread: in all their finished calls, and in the last.
[[nodiscard]] CpuResults marker_results(int group, int thread, std::size_t event_count);

[[nodiscard]] bool is_marker(const std::string& tag);

}  // namespace likwid_auto::api
