// libpfm4's event names. Loading the library takes milliseconds, so it is loaded by the first call.
// The functions throw InputError if it is not installed. In a build without it, they know no event.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "config/events/host.h"

namespace likwid_auto::config {

#ifdef WITH_LIBPFM4
inline constexpr bool has_libpfm = true;
#else
inline constexpr bool has_libpfm = false;
#endif

/// EVENT:UMASK:modifiers, with an optional pmu:: in front. Empty if libpfm4 has no such event for the host.
[[nodiscard]] std::optional<core::Encoding> libpfm_encoding(const Host& host, const std::string& name);

/// The same for LIKWID's EVENT_UMASK. Only a whole unit mask matches, so the I of L2_LINES_IN_I is not taken for the
/// modifier that inverts.
[[nodiscard]] std::optional<core::Encoding> libpfm_encoding_of_likwid_name(const Host& host, const std::string& name);

/// Each core event of the host as EVENT or EVENT:UMASK, with its description.
[[nodiscard]] std::vector<std::pair<std::string, std::string>> libpfm_events(const Host& host);

}  // namespace likwid_auto::config
