// Where a process's files go, and writing them.
#pragma once

#include <filesystem>
#include <string>

#include "config/plan/planner.h"
#include "tools/collector/input/application.h"

namespace likwid_auto::collector {

class Output {
public:
    /// If the `output` setting cannot be used, adds that to `planned.problems` and goes on with the default.
    Output(const Application& application, config::Planned& planned);
    ~Output();
    Output(const Output&) = delete;
    Output& operator=(const Output&) = delete;

    [[nodiscard]] bool under_launcher() const { return run_directory_lock_ >= 0; }
    /// The marker file. Empty until the first write has settled its suffix.
    [[nodiscard]] const std::filesystem::path& path() const { return path_; }

    /// These throw InputError.
    void write(const profile::Profile& profile);
    void write_copy(const profile::Profile& profile, const std::filesystem::path& path, bool of_gpus = false) const;
    /// After write(), if GPUs are measured. An empty `pattern` stands for LIKWID's name, beside the marker file.
    /// Returns a message if the name cannot be used, the first time.
    [[nodiscard]] std::string write_gpu_file(const profile::Profile& profile, std::string_view pattern);
    /// For a command that ran no region: the launcher reports on it, and no file is kept.
    void write_for_launcher(const profile::Profile& profile) const;

private:
    [[nodiscard]] std::filesystem::path expand(std::string_view pattern) const;
    [[nodiscard]] std::filesystem::path free_name(const std::filesystem::path& wanted) const;
    [[nodiscard]] std::string gpu_marker_file(const profile::Profile& profile) const;
    [[nodiscard]] std::filesystem::path launcher_entry() const;

    const Application& application_;
    const config::Planned& planned_;
    std::filesystem::path wanted_;
    std::filesystem::path path_;
    std::filesystem::path gpu_path_;
    std::filesystem::path run_directory_;
    int run_directory_lock_ = -1;
};

/// Why no file can be made at `path`, as an errno value; 0 if one can.
[[nodiscard]] int obstacle_to_writing(const std::filesystem::path& path);

}  // namespace likwid_auto::collector
