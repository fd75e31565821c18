// Lists of events, in perf's, libpfm4's or LIKWID's notation, and LIKWID's counter names.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "core/record/plan.h"
#include "profile/profile.h"

namespace likwid_auto::config {

/// Splits an event list at the commas outside pmu/.../. An event written as EVENT:COUNTER[:OPTION...] keeps its
/// counter; any other gets the next unused PMC number. Throws InputError.
[[nodiscard]] std::vector<profile::Event> parse_event_string(std::string_view text);

/// Whether LIKWID would read this counter once for each socket or device: PWR0, MBOX2C1, DFC0.
[[nodiscard]] bool is_socket_counter_name(std::string_view counter);

/// How the name of the PMU that such a counter belongs to begins: uncore_imc for MBOX2C1. Empty if it is not known.
[[nodiscard]] std::string_view pmu_of_counter(std::string_view counter);

/// The unit that such a counter names, from 0: 2 for MBOX2C1. Empty if it stands for all, as MBOX0 and DFC1 do.
[[nodiscard]] std::optional<std::size_t> unit_of_counter(std::string_view counter);

/// Applies the options of a counter such as PMC0:EDGEDETECT:THRESHOLD=0x1. `x86_register` says that `config` is laid
/// out as x86's event select register. Throws InputError.
void apply_counter_options(core::Encoding& encoding, std::string_view counter, bool x86_register);

}  // namespace likwid_auto::config
