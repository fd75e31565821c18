// Why a counter does not open, and what the user can do about it.
#pragma once

#include <string>
#include <string_view>

#include "config/events/host.h"
#include "config/events/pmu.h"

namespace likwid_auto::config {

/// Explains why perf_event_open cannot be used at all. Empty if it works at least for software events.
[[nodiscard]] std::string why_perf_is_denied(const Host& host);

/// Explains the errno from opening one event alone. Assumes that perf_event_open works in general.
[[nodiscard]] std::string why_not_opened(const Host& host, const PmuEvent& event, int error);

/// Explains why reading a hardware counter needs a system call. Empty if it does not.
[[nodiscard]] std::string why_no_user_reads(const Host& host);

/// Explains why sysfs does not list a PMU.
[[nodiscard]] std::string why_pmu_is_missing(std::string_view pmu);

}  // namespace likwid_auto::config
