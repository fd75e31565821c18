// LIKWID's CPU expressions: 0,2,4-6 or S0:0-3@S1:0-3 or E:N:8:1:2 or M:scatter.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "config/machine/topology.h"

namespace likwid_auto::config {

/// What a term such as 0-3 means.
enum class PlainNumbers : std::uint8_t {
    os,               // The OS's CPU numbers, as in LIKWID_THREADS.
    logical_in_mask,  // As `os`, but if the affinity mask excludes any CPU it means N:0-3, as in likwid-perfctr -C.
};

struct CpuList {
    std::vector<int> cpus;              // Never empty, never outside the mask, and at most core::max_cpus long.
    std::vector<std::string> warnings;  // About CPUs that were left out, and indices that wrapped round.
};

/// Throws InputError with the cause and the remedy.
[[nodiscard]] CpuList resolve_cpus(std::string_view expression, const Topology& topology, PlainNumbers numbers);

/// The same with PlainNumbers::os. Loads the topology only if the expression names a domain.
[[nodiscard]] CpuList resolve_cpus(std::string_view expression, const std::vector<int>& allowed_cpus);

/// The numbers of a list such as "0,2,7-4". Throws InputError.
[[nodiscard]] std::vector<int> parse_number_list(std::string_view list);

/// The inverse of parse_number_list. Ascending runs are written as ranges.
[[nodiscard]] std::string format_number_list(const std::vector<int>& numbers);

}  // namespace likwid_auto::config
