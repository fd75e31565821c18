#include "tools/collector/output/output.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/statvfs.h>

#include <cstdio>
#include <cstring>

#include "config/machine/machine.h"
#include "core/base/seccomp.h"
#include "core/record/launcher_protocol.h"
#include "core/record/output_name.h"
#include "profile/profile_file.h"
#include "profile/trace_file.h"
#include "support/files.h"
#include "tools/collector/builder/gpu_regions.h"
#include "tools/collector/output/marker_output.h"
#include "tools/collector/output/names.h"

namespace likwid_auto::collector {
namespace fs = std::filesystem;
namespace {

const char* describe_obstacle(int error) { return error == ESPIPE ? "not a regular file" : std::strerror(error); }

/// Renaming over a file makes ext4 and XFS send the new one to the disk at once, which is most of what a write costs. A
/// swap does not. So a failing node may lose the files of a run that is so young, as it may lose any other 10 s.
constexpr double young_s = 10;

bool swap_names(const char* first, const char* second) {
    return core::system_call(SYS_renameat2, AT_FDCWD, first, AT_FDCWD, second, RENAME_EXCHANGE) == 0;
}

}  // namespace

int obstacle_to_writing(const fs::path& path) {
    std::error_code error;
    const fs::file_status existing = fs::status(path, error);
    if (error == std::errc::filename_too_long) return ENAMETOOLONG;
    if (fs::is_directory(existing)) return EISDIR;
    if (is_stream(path) || fs::is_other(existing)) return ESPIPE;
    if (euidaccess((path.parent_path() / ".").c_str(), W_OK | X_OK) != 0) return errno;
    struct statvfs space {};
    const bool full = statvfs(path.parent_path().c_str(), &space) == 0 && space.f_blocks != 0 && space.f_bfree == 0;
    return full ? ENOSPC : 0;
}

Output::Output(const Application& application, config::Planned& planned)
    : application_(application), planned_(planned), rights_(application), wanted_(expand(planned.settings.output)) {
    if (const char* directory = std::getenv(core::run_directory_variable)) {
        run_directory_ = directory;
        run_directory_lock_ = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        core::system_call(SYS_flock, run_directory_lock_, LOCK_SH | LOCK_NB);
    }
    if (const std::string problem = settle_destination(); !problem.empty()) planned.problems.push_back(problem);
}

Output::~Output() { close(run_directory_lock_); }

void Output::show_busy(bool busy) const {
    struct flock lock {};
    lock.l_type = static_cast<short>(busy ? F_RDLCK : F_UNLCK);
    if (under_launcher()) fcntl(run_directory_lock_, F_OFD_SETLK, &lock);
}

int Output::obstacle_for_application(const fs::path& path) const {
    const Rights::Assumed assumed(rights_);
    return obstacle_to_writing(path);
}

bool Output::is_launchers(const fs::path& path) const {
    return under_launcher() && path.parent_path() == run_directory_ / "unkept";
}

std::string Output::settle_destination() {
    const int obstacle = wanted_.empty() || is_launchers(wanted_) ? 0 : obstacle_for_application(wanted_);
    if (obstacle == 0) return {};
    const fs::path unusable = std::exchange(wanted_, expand(core::default_output));
    std::string outcome = "using " + wanted_.string();
    if (obstacle_for_application(wanted_) != 0) {
        // The launcher can still report from its own directory.
        wanted_ = under_launcher() ? run_directory_ / "unkept" / wanted_.filename() : fs::path();
        std::error_code ignored;
        if (under_launcher()) fs::create_directory(wanted_.parent_path(), ignored);
        outcome = path_.empty() ? "no profile is kept" : "its last checkpoint stands";
    }
    path_.clear();
    gpu_path_.clear();
    return fmt::format("cannot write {}: {}; set LIKWID_FILEPATH to a file in a writable directory ({})",
                       unusable.string(), describe_obstacle(obstacle), outcome);
}

std::string Output::follow_application() {
    if (!rights_have_changed()) return {};
    rights_changed_ = false;
    const std::string problem = settle_destination();
    if (!problem.empty()) return "the program has given up privileges, so it " + problem;
    // In a directory such as /tmp, its new user could not replace the files that we have written so far.
    const bool stuck = [&] {
        const Rights::Assumed assumed(rights_);
        return !path_.empty() && is_in_the_way(path_);
    }();
    if (!stuck) return {};
    std::error_code ignored;
    for (const fs::path& file : {path_, with_suffix(path_, ".json"), gpu_path_}) fs::remove(file, ignored);
    path_.clear();
    gpu_path_.clear();
    return {};
}

fs::path Output::expand(std::string_view pattern) const {
    const config::Settings& settings = planned_.settings;
    const std::string host = config::host_name();
    // likwid-perfctr reads the very name that it gave, which is its own in each rank.
    const int rank = settings.under_likwid ? -1 : settings.rank.value_or(-1);
    const auto name = std::make_unique<core::PathBuffer>();
    core::expand_output_name(pattern, {application_.program(), host, application_.info().pid, rank, settings.job},
                             *name);
    return fs::path(application_.info().directory.data()) / name->view();
}

fs::path Output::launcher_entry() const { return run_directory_ / (application_.token() + ".json"); }

std::string Output::gpu_marker_file(const profile::Profile& profile) const {
    const profile::Profile part = gpu_part(profile, planned_.groups.size());
    return to_marker_file(part, part.groups.size(), {});
}

std::string Output::write_gpu_file(const profile::Profile& profile, std::string_view pattern) {
    if (path_.empty() || profile.groups.size() == planned_.groups.size()) return {};
    if (is_launchers(path_) && pattern.empty()) return {};
    const Rights::Assumed assumed(rights_);
    if (!gpu_path_.empty()) {
        write_output_file(gpu_path_, gpu_marker_file(profile));
        return {};
    }
    const fs::path usual = path_.parent_path() / expand("likwid_gpu_%p.txt").filename();
    const fs::path named = pattern.empty() ? usual : expand(pattern);
    const int obstacle = obstacle_to_writing(named);
    gpu_path_ = write_under_free_name(obstacle == 0 ? named : usual, application_, *writer_lock_,
                                      [&](const fs::path& name) { write_output_file(name, gpu_marker_file(profile)); });
    if (obstacle == 0) return {};
    return fmt::format("cannot write {}: {}; set LIKWID_NVMON_FILEPATH to a file in a writable directory (using {})",
                       named.string(), describe_obstacle(obstacle), gpu_path_.string());
}

void Output::write_pair(const profile::Profile& profile, const fs::path& path, bool of_gpus) const {
    const std::vector<int> likwid_cpus = planned_.settings.under_likwid ? planned_.cpus : std::vector<int>();
    const std::string markers =
        of_gpus ? gpu_marker_file(profile) : to_marker_file(profile, planned_.groups.size(), likwid_cpus);
    write_output_files({{with_suffix(path, ".json"), profile::to_json(profile)}, {path, markers}},
                       profile.process.wall_s < young_s ? swap_names : nullptr);
}

int Output::write_copy(profile::Profile profile, const fs::path& path, bool of_gpus) {
    if (!rights_.sees_our_files()) return EXDEV;
    profile.trace.reset();  // Its file stays beside the original.
    if (writer_lock_) profile.process.writer = writer_lock_->place();
    const Rights::Assumed assumed(rights_);
    const int obstacle = obstacle_to_writing(path);
    if (obstacle == 0) write_pair(profile, path, of_gpus);
    return obstacle;
}

void Output::write(profile::Profile& profile) {
    if (wanted_.empty()) return;
    std::error_code ignored;
    {
        std::optional<Rights::Assumed> assumed;
        if (!is_launchers(wanted_)) assumed.emplace(rights_);
        const bool has_name = !path_.empty() && !was_taken_over(path_, application_);
        if (!has_name) writer_lock_.emplace(wanted_.parent_path(), application_.token());
        profile.process.writer = writer_lock_->place();
        if (has_name) return write_pair(profile, path_);
        path_ = write_under_free_name(wanted_, application_, *writer_lock_,
                                      [&](const fs::path& name) { write_pair(profile, name); });
        fs::remove(with_suffix(path_, ".rescue"), ignored);  // An earlier run's would be taken for this one's.
    }
    if (!under_launcher()) return;
    fs::remove(launcher_entry(), ignored);
    fs::create_symlink(with_suffix(path_, ".json"), launcher_entry(), ignored);
}

std::optional<int> Output::place_trace_file() {
    const fs::path wanted = with_suffix(path_, ".trace");
    if (path_.empty() || wanted == trace_path_) return std::nullopt;
    std::optional<Rights::Assumed> assumed;
    if (!is_launchers(wanted_)) assumed.emplace(rights_);
    std::error_code ignored;
    if (const fs::path before = std::exchange(trace_path_, wanted); !before.empty()) {
        // Another process may have taken over the old name, and the file there with it.
        if (profile::is_trace_of(before, application_.token())) fs::rename(before, wanted, ignored);
        return std::nullopt;
    }
    unlink(wanted.c_str());  // A link there is replaced, and never followed.
    const int fd = open(wanted.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    return fd < 0 ? -errno : fd;
}

bool Output::launcher_has_kept_profiles() const {
    std::error_code ignored;
    const fs::directory_iterator entries(run_directory_, ignored);
    return std::any_of(begin(entries), end(entries), [&](const auto& entry) { return entry.is_symlink(ignored); });
}

void Output::write_for_launcher(const profile::Profile& profile) const {
    if (under_launcher()) write_output_file(launcher_entry(), profile::to_json(profile));
}

}  // namespace likwid_auto::collector
