// perf's generic software, hardware and cache event names.
#pragma once

#include <string>
#include <vector>

#include "core/record/plan.h"

namespace likwid_auto::config {

struct GenericEvent {
    std::string name;
    core::Encoding encoding;
    core::Source source = core::Source::thread_counter;
};

[[nodiscard]] const std::vector<GenericEvent>& generic_events();

}  // namespace likwid_auto::config
