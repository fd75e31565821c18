// What a profile says of its threads' whole lives.
#pragma once

#include "tools/report/model/model.h"

namespace likwid_auto::report {

/// One for each start routine and context, although the profile repeats them for each group.
[[nodiscard]] std::vector<const profile::Region*> thread_regions(const profile::Profile& stored);
/// Null if the profile has no row for it.
[[nodiscard]] const ThreadRow* main_thread(const profile::Profile& stored);
[[nodiscard]] std::optional<double> process_cpu_s(const profile::Profile& stored);

/// Empty unless the process exited.
[[nodiscard]] std::vector<ThreadLife> thread_lives(const profile::Profile& stored);
/// Without those that the program created and that slept through their lives.
[[nodiscard]] std::size_t count_threads(const profile::Profile& stored);
[[nodiscard]] std::optional<Noise> find_noise(const profile::Profile& stored);

}  // namespace likwid_auto::report
