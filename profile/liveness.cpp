#include "profile/liveness.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <chrono>
#include <fstream>

#include "core/base/table.h"
#include "support/text.h"

namespace likwid_auto::profile {
namespace {

int open_directory(const std::filesystem::path& directory) {
    return open(directory.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

struct flock byte_of(std::string_view token, short type) {
    struct flock lock {};
    lock.l_type = type;
    lock.l_start = static_cast<off_t>(core::hash_text(token) >> 2);
    lock.l_len = 1;
    return lock;
}

/// Names the running kernel and the directory, since only the same pair shows the same locks.
std::string place_of(int directory) {
    std::string boot;
    std::ifstream("/proc/sys/kernel/random/boot_id") >> boot;
    struct stat status {};
    if (boot.empty() || fstat(directory, &status) != 0) return {};
    return fmt::format("{:x}", core::mix(core::mix(core::hash_text(boot), status.st_dev), status.st_ino));
}

/// A value in a line that to_json() wrote. The key cannot occur inside a string, where quotes are escaped.
std::string_view value_in(std::string_view line, std::string_view key) {
    const std::size_t at = line.find(fmt::format("\"{}\":", key));
    if (at == std::string_view::npos) return {};
    line.remove_prefix(at + key.size() + 3);
    line.remove_prefix(std::min(line.find_first_not_of(" \""), line.size()));
    return line.substr(0, line.find_first_of("\",}"));
}

}  // namespace

WriterLock::WriterLock(const std::filesystem::path& directory, std::string_view token)
    : fd_(open_directory(directory)) {
    struct flock lock = byte_of(token, F_RDLCK);
    if (fcntl(fd_, F_OFD_SETLK, &lock) == 0) place_ = place_of(fd_);
}

WriterLock::~WriterLock() { close(fd_); }

std::optional<bool> is_locked(std::string_view place, std::string_view token, const std::filesystem::path& file) {
    std::error_code ignored;
    const int directory = open_directory(std::filesystem::canonical(file, ignored).parent_path());
    struct flock lock = byte_of(token, F_WRLCK);
    const bool visible = !place.empty() && place == place_of(directory) && fcntl(directory, F_OFD_GETLK, &lock) == 0;
    close(directory);
    return visible ? std::optional(lock.l_type != F_UNLCK) : std::nullopt;
}

Liveness liveness(const Process& process, std::string_view token, const std::filesystem::path& file) {
    if (!process.running) return Liveness::ended;
    if (const auto locked = is_locked(process.writer, token, file)) return *locked ? Liveness::live : Liveness::gone;
    constexpr double slack_s = 30;  // For a busy file system, and for clocks that differ.
    const double now_s = std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
    const bool has_deadline = process.checkpoint_s > 0 && process.written_at > 0;
    const bool overdue = has_deadline && now_s > process.written_at + 2 * process.checkpoint_s + slack_s;
    return overdue ? Liveness::overdue : Liveness::live;
}

bool is_live_checkpoint(const std::filesystem::path& file, std::string_view token) {
    // The collector asks this. A JSON parser would be one more library to load while the program waits for its start.
    std::error_code ignored;
    if (!std::filesystem::is_regular_file(file, ignored)) return false;
    std::ifstream stream(file);
    std::string line;
    std::getline(std::getline(stream, line), line);
    Process process;
    process.running = value_in(line, "running") == "true";
    process.written_at = parse_number<double>(value_in(line, "written_at")).value_or(0);
    process.checkpoint_s = parse_number<double>(value_in(line, "checkpoint_s")).value_or(process.checkpoint_s);
    process.writer = value_in(line, "writer");
    return liveness(process, token, file) == Liveness::live;
}

}  // namespace likwid_auto::profile
