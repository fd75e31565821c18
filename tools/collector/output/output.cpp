#include "tools/collector/output/output.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#include <chrono>
#include <cstring>
#include <fstream>
#include <thread>

#include "config/machine/machine.h"
#include "core/record/launcher_protocol.h"
#include "core/record/output_name.h"
#include "profile/profile_file.h"
#include "support/files.h"
#include "tools/collector/builder/gpu_regions.h"
#include "tools/collector/output/marker_output.h"

namespace likwid_auto::collector {
namespace fs = std::filesystem;
namespace {

/// Keeps two processes from choosing one name at once. Anyone can lock a directory, and some file systems cannot, so
/// it does not wait for long.
class DirectoryLock {
public:
    explicit DirectoryLock(const fs::path& directory)
        : fd_(open(directory.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
        const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(2);
        while (flock(fd_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK &&
               std::chrono::steady_clock::now() < deadline) {
            std::this_thread::sleep_for(std::chrono::microseconds(200));
        }
    }
    ~DirectoryLock() { close(fd_); }
    DirectoryLock(const DirectoryLock&) = delete;
    DirectoryLock& operator=(const DirectoryLock&) = delete;

private:
    int fd_;
};

std::string token_of(const fs::path& marker_file) {
    std::array<char, 256> header{};
    std::ifstream(marker_file).getline(header.data(), header.size());
    constexpr std::string_view label = "likwid-auto=";
    const char* found = std::strstr(header.data(), label.data());
    return found == nullptr ? "" : found + label.size();
}

const char* describe_obstacle(int error) { return error == ESPIPE ? "not a regular file" : std::strerror(error); }

fs::path with_suffix(fs::path path, const std::string& suffix) { return path += suffix; }

/// In a directory such as /tmp, only its owner can replace a file or a link.
bool is_in_the_way(const fs::path& path) {
    struct stat entry {};
    struct stat directory {};
    if (lstat(path.c_str(), &entry) != 0 || stat(path.parent_path().c_str(), &directory) != 0) return false;
    return S_ISDIR(entry.st_mode) || ((directory.st_mode & S_ISVTX) != 0 && entry.st_uid != geteuid());
}

bool is_taken(const fs::path& name, const Application& application) {
    if (is_in_the_way(name) || is_in_the_way(with_suffix(name, ".json"))) return true;
    struct stat file {};
    if (lstat(name.c_str(), &file) != 0 || !S_ISREG(file.st_mode)) return false;
    const auto written_ns = static_cast<std::uint64_t>(file.st_mtim.tv_sec * 1'000'000'000 + file.st_mtim.tv_nsec);
    return application.must_keep(token_of(name), written_ns);
}

}  // namespace

int obstacle_to_writing(const fs::path& path) {
    std::error_code error;
    const fs::file_status existing = fs::status(path, error);
    if (error == std::errc::filename_too_long) return ENAMETOOLONG;
    if (fs::is_directory(existing)) return EISDIR;
    if (is_stream(path) || fs::is_other(existing)) return ESPIPE;
    if (access((path.parent_path() / ".").c_str(), W_OK | X_OK) != 0) return errno;
    struct statvfs space {};
    const bool full = statvfs(path.parent_path().c_str(), &space) == 0 && space.f_blocks != 0 && space.f_bfree == 0;
    return full ? ENOSPC : 0;
}

Output::Output(const Application& application, config::Planned& planned)
    : application_(application), planned_(planned), wanted_(expand(planned.settings.output)) {
    if (const char* directory = std::getenv(core::run_directory_variable)) {
        run_directory_ = directory;
        run_directory_lock_ = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        flock(run_directory_lock_, LOCK_SH | LOCK_NB);
    }
    const int obstacle = obstacle_to_writing(wanted_);
    if (obstacle == 0) return;

    // The launcher can still report from its own directory.
    const fs::path unusable = wanted_;
    wanted_ = expand(core::default_output);
    if (obstacle_to_writing(wanted_) != 0)
        wanted_ = under_launcher() ? run_directory_ / "unkept" / wanted_.filename() : fs::path();
    std::error_code ignored;
    if (under_launcher()) fs::create_directory(run_directory_ / "unkept", ignored);
    const bool kept = !wanted_.empty() && wanted_.parent_path().parent_path() != run_directory_;
    planned.problems.push_back(fmt::format(
        "cannot write {}: {}; set LIKWID_FILEPATH to a file in a writable directory ({})", unusable.string(),
        describe_obstacle(obstacle), kept ? "using " + wanted_.string() : "no profile is kept"));
}

Output::~Output() { close(run_directory_lock_); }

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

fs::path Output::free_name(const fs::path& wanted) const {
    // Past this number the suffix has the pid. Trying every number would make a run of n processes read n² files.
    constexpr int most_counted = 16;
    for (int number = 1;; ++number) {
        fs::path name = wanted;
        if (number > most_counted)
            name += fmt::format(".{}-{}", application_.info().pid, number - most_counted);
        else if (number > 1)
            name += fmt::format(".{}", number);
        if (!is_taken(name, application_)) return name;
    }
}

fs::path Output::launcher_entry() const { return run_directory_ / (application_.token() + ".json"); }

std::string Output::gpu_marker_file(const profile::Profile& profile) const {
    const profile::Profile part = gpu_part(profile, planned_.groups.size());
    return to_marker_file(part, part.groups.size(), {});
}

std::string Output::write_gpu_file(const profile::Profile& profile, std::string_view pattern) {
    if (path_.empty() || profile.groups.size() == planned_.groups.size()) return {};
    if (!gpu_path_.empty()) {
        write_output_file(gpu_path_, gpu_marker_file(profile));
        return {};
    }
    const fs::path usual = path_.parent_path() / expand("likwid_gpu_%p.txt").filename();
    const fs::path named = pattern.empty() ? usual : expand(pattern);
    const int obstacle = obstacle_to_writing(named);
    const fs::path& wanted = obstacle == 0 ? named : usual;
    const DirectoryLock lock(wanted.parent_path());
    gpu_path_ = free_name(wanted);
    write_output_file(gpu_path_, gpu_marker_file(profile));
    if (obstacle == 0) return {};
    return fmt::format("cannot write {}: {}; set LIKWID_NVMON_FILEPATH to a file in a writable directory (using {})",
                       named.string(), describe_obstacle(obstacle), gpu_path_.string());
}

void Output::write_copy(const profile::Profile& profile, const fs::path& path, bool of_gpus) const {
    const std::vector<int> likwid_cpus = planned_.settings.under_likwid ? planned_.cpus : std::vector<int>();
    const std::string markers =
        of_gpus ? gpu_marker_file(profile) : to_marker_file(profile, planned_.groups.size(), likwid_cpus);
    write_output_files({{with_suffix(path, ".json"), profile::to_json(profile)}, {path, markers}});
}

void Output::write(const profile::Profile& profile) {
    if (wanted_.empty()) return;
    if (!path_.empty()) return write_copy(profile, path_);
    const DirectoryLock lock(wanted_.parent_path());
    const fs::path name = free_name(wanted_);
    write_copy(profile, name);
    path_ = name;
    std::error_code ignored;
    fs::remove(with_suffix(path_, ".rescue"), ignored);  // An earlier run's would be taken for this one's.
    if (!under_launcher()) return;
    fs::remove(launcher_entry(), ignored);
    fs::create_symlink(with_suffix(path_, ".json"), launcher_entry(), ignored);
}

void Output::write_for_launcher(const profile::Profile& profile) const {
    if (under_launcher()) write_output_file(launcher_entry(), profile::to_json(profile));
}

}  // namespace likwid_auto::collector
