// Finds and reads result files, each process once.
#pragma once

#include <filesystem>
#include <vector>

#include "profile/liveness.h"
#include "profile/profile.h"
#include "support/text.h"
#include "tools/report/model/options.h"

namespace likwid_auto::report {

struct Input {
    std::filesystem::path path;
    bool plain = false;        // A marker file without a profile.
    profile::Profile profile;  // Its `running` is true only if `liveness` is `live`.
    profile::Liveness liveness = profile::Liveness::ended;
};

/// A path that does not exist, or a directory with no result in it. A running job may yet put one there.
struct NoResults : InputError {
    using InputError::InputError;
};

/// Whether the file is a marker file, a profile or a trace, by the look of its start.
[[nodiscard]] bool is_result(const std::filesystem::path& path);

/// The files to read: those that are named, and the marker files and profiles directly inside the directories.
/// If a marker file's profile is beside it, the profile is returned instead.
[[nodiscard]] Paths find_results(const Paths& paths);

/// Reads the results, and returns one for each process, sorted by rank. Throws InputError.
[[nodiscard]] std::vector<Input> read_inputs(const Paths& paths, const Options& options);

}  // namespace likwid_auto::report
