// Where a process's files go, and writing them.
#pragma once

#include <filesystem>
#include <string>

#include "config/plan/planner.h"
#include "profile/liveness.h"
#include "tools/collector/input/rights.h"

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

    /// Tells the launcher whether we are at work, so that it waits for us.
    void show_busy(bool busy) const;
    /// Notes the application's root directory, while we may still look at it.
    void look_at_root() { (void)rights_.sees_our_files(); }

    /// Whether the application has given up privileges since follow_application().
    [[nodiscard]] bool rights_have_changed() { return rights_changed_ = rights_.refresh() || rights_changed_; }

    // The rest throw InputError. All but the launcher's files are written with the application's credentials.

    /// Call it before writing. Returns a message if the application has lost the right to write where it did.
    [[nodiscard]] std::string follow_application();
    /// Fills in the profile's `writer`.
    void write(profile::Profile& profile);
    /// After write(). The first call makes the trace file, and returns its descriptor or -errno. Later ones move it if
    /// the profile has moved.
    [[nodiscard]] std::optional<int> place_trace_file();
    /// Returns 0, or as an errno value why no file can be made there: EXDEV if the path is not one of our files'.
    [[nodiscard]] int write_copy(profile::Profile profile, const std::filesystem::path& path, bool of_gpus);
    /// After write(), if GPUs are measured. An empty `pattern` stands for LIKWID's name, beside the marker file.
    /// Returns a message if the name cannot be used, the first time.
    [[nodiscard]] std::string write_gpu_file(const profile::Profile& profile, std::string_view pattern);
    /// For a command that ran no region: the launcher reports on it, and no file is kept.
    void write_for_launcher(const profile::Profile& profile) const;
    /// Whether a process of the launcher's command has written its files.
    [[nodiscard]] bool launcher_has_kept_profiles() const;

private:
    [[nodiscard]] std::filesystem::path expand(std::string_view pattern) const;
    /// Moves `wanted_` to where files can be written, and returns a message if it had to.
    [[nodiscard]] std::string settle_destination();
    [[nodiscard]] int obstacle_for_application(const std::filesystem::path& path) const;
    [[nodiscard]] bool is_launchers(const std::filesystem::path& path) const;
    void write_pair(const profile::Profile& profile, const std::filesystem::path& path, bool of_gpus = false) const;
    [[nodiscard]] std::string gpu_marker_file(const profile::Profile& profile) const;
    [[nodiscard]] std::filesystem::path launcher_entry() const;

    const Application& application_;
    const config::Planned& planned_;
    Rights rights_;
    bool rights_changed_ = false;
    std::optional<profile::WriterLock> writer_lock_;
    std::filesystem::path wanted_;
    std::filesystem::path path_;
    std::filesystem::path gpu_path_;
    std::filesystem::path trace_path_;
    std::filesystem::path run_directory_;
    int run_directory_lock_ = -1;
};

/// Why no file can be made at `path`, as an errno value; 0 if one can.
[[nodiscard]] int obstacle_to_writing(const std::filesystem::path& path);

}  // namespace likwid_auto::collector
