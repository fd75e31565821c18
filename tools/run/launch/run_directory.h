// Where a run's collectors announce their profiles: see core/record/launcher_protocol.h.
#pragma once

#include <filesystem>
#include <vector>

namespace likwid_auto::run {

/// A private temporary directory, removed with the object.
class RunDirectory {
public:
    /// Throws InputError if it cannot be made.
    RunDirectory();
    ~RunDirectory();
    RunDirectory(const RunDirectory&) = delete;
    RunDirectory& operator=(const RunDirectory&) = delete;

    [[nodiscard]] const std::filesystem::path& path() const { return path_; }

    /// False if some collector is still alive, as it is for a process that the command has left running.
    [[nodiscard]] bool wait_for_collectors() const;

    /// The profiles that stay after the run, sorted.
    [[nodiscard]] std::vector<std::filesystem::path> kept_profiles() const { return list(true); }
    /// The profiles of a command that ran no region. They are deleted with the directory.
    [[nodiscard]] std::vector<std::filesystem::path> temporary_profiles() const { return list(false); }

private:
    [[nodiscard]] std::vector<std::filesystem::path> list(bool links) const;

    std::filesystem::path path_;
};

}  // namespace likwid_auto::run
