// The machine whose events are resolved and tried: this one, another architecture, or a test's fake.
#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>

#include "config/machine/architecture.h"
#include "core/counters/perf_event.h"

namespace likwid_auto::config {

/// Opens the events as one kernel group and closes them again. Returns 0 or an errno; ENOSPC where they open but
/// cannot be on the PMU together.
using TrialOpen = std::function<int(std::span<const core::Encoding>, core::PerfTarget)>;

struct Host {
    Architecture architecture;
    /// The directory that holds sys/ and proc/. Empty for an architecture other than this machine's.
    std::filesystem::path root;
    TrialOpen try_open;
    std::size_t page_bytes = 4096;
    bool locks_without_limit = false;  // ulimit -l
};

[[nodiscard]] Host this_host();

/// Returns this machine if `architecture` is empty or names it. Otherwise returns a host of that architecture that has
/// no PMUs. Throws InputError.
[[nodiscard]] Host host_for(const std::string& architecture);

}  // namespace likwid_auto::config
