// The kernel's performance monitoring units, as sysfs describes them.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "core/record/plan.h"

namespace likwid_auto::config {

struct Pmu {
    std::string name;
    std::filesystem::path directory;  // Empty for a PMU that this machine lacks.
    std::uint32_t type = 0;
    bool core = false;      // Counts a CPU core's own events.
    std::vector<int> cpus;  // Where a socket-wide PMU must be opened. Empty for one that can follow a thread.
};

/// An event on one PMU.
struct PmuEvent {
    Pmu pmu;
    core::Encoding encoding;
    double scale = 1;    // From raw counts to the event's unit.
    std::string unit{};  // Such as MiB. Empty for a plain count.
};

/// Reads a CPU list in the kernel's notation, such as 0-3,8.
[[nodiscard]] std::vector<int> read_kernel_cpus(const std::filesystem::path& file);
/// The id of the socket that holds a CPU.
[[nodiscard]] int socket_of(const std::filesystem::path& root, int cpu);
/// The names in a directory, sorted; none if it cannot be read.
[[nodiscard]] std::vector<std::string> names_in(const std::filesystem::path& directory);

[[nodiscard]] std::filesystem::path pmu_directory(const std::filesystem::path& root, const std::string& name);
[[nodiscard]] std::vector<std::string> pmu_names(const std::filesystem::path& root);
/// Removes the instance number from a PMU's name: uncore_imc_2 gives uncore_imc.
[[nodiscard]] std::string_view without_instance(std::string_view pmu);
/// The PMU of that name, or its instances in numerical order: uncore_imc gives uncore_imc_0, uncore_imc_1, ...
[[nodiscard]] std::vector<Pmu> find_pmus(const std::filesystem::path& root, std::string_view name);
/// One PMU for each kind of core; none on a machine without hardware counters.
[[nodiscard]] std::vector<Pmu> core_pmus(const std::filesystem::path& root);

/// The events that a PMU names in sysfs.
[[nodiscard]] std::vector<std::string> named_events(const Pmu& pmu);
[[nodiscard]] bool has_event(const std::filesystem::path& directory, std::string_view name);
/// Encodes what stands between the slashes of pmu/event=0x3c,inv/ or pmu/name/. Throws InputError.
[[nodiscard]] PmuEvent encode_terms(const Pmu& pmu, std::string_view terms);

/// Decimal, or hexadecimal after 0x or if `base` is 16. Throws InputError.
[[nodiscard]] std::uint64_t parse_event_number(std::string_view text, int base = 10);

}  // namespace likwid_auto::config
