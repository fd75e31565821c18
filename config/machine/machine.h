// Facts about this machine that the kernel gives as text.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "profile/profile.h"

namespace likwid_auto::config {

/// The value of the first "KEY: VALUE" line with that key in a file such as /proc/cpuinfo. Empty if there is none.
[[nodiscard]] std::string labelled_value(const std::filesystem::path& file, std::string_view key);

/// The first line of a file, trimmed. Empty if it cannot be read.
[[nodiscard]] std::string first_line(const std::filesystem::path& file);

/// Fills in the CPUs, sockets and NUMA domains from a tree like /sys/devices/system. It reads two files for each
/// core and socket, where hwloc would read dozens for each CPU.
void read_layout(profile::Machine& machine, const std::filesystem::path& system, const std::vector<int>& allowed_cpus);

/// Describes this machine for a profile, except for `clock_hz`. It runs for every profiled process, so keep it cheap.
[[nodiscard]] profile::Machine describe_machine(const std::vector<int>& allowed_cpus);

[[nodiscard]] std::string host_name();

}  // namespace likwid_auto::config
