#include "tools/collector/output/names.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>
#include <fstream>

#include "core/base/table.h"
#include "profile/liveness.h"

namespace likwid_auto::collector {
namespace fs = std::filesystem;
namespace {

/// The sole right to decide on a name, as a hidden file beside it. O_EXCL holds across the machines of NFS and Lustre,
/// where a lock on a directory does not. Nobody waits for it: whoever comes second takes the next name.
class Claim {
public:
    /// `owner` is the place and the token of our WriterLock, with a blank between them.
    Claim(const fs::path& name, std::string_view owner)
        : path_(name.parent_path() / fmt::format(".likwid-auto-{:x}.tmp", core::hash_text(name.filename().string()))) {
        if (!create(owner) && is_stale() && unlink(path_.c_str()) == 0) create(owner);
    }
    ~Claim() {
        if (error_ == 0) unlink(path_.c_str());
    }
    Claim(const Claim&) = delete;
    Claim& operator=(const Claim&) = delete;

    /// After any other failure, the write fails too, and says why.
    [[nodiscard]] bool is_anothers() const { return error_ == EEXIST; }

private:
    bool create(std::string_view owner) {
        const int fd = open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
        error_ = fd < 0 ? errno : 0;
        if (fd < 0) return false;
        std::ignore = write(fd, owner.data(), owner.size());
        close(fd);
        return true;
    }

    /// Left by a collector that was killed during its first write.
    [[nodiscard]] bool is_stale() const {
        constexpr time_t longest_write_s = 120;
        struct stat file {};
        if (lstat(path_.c_str(), &file) != 0 || !S_ISREG(file.st_mode)) return false;
        std::string place;
        std::string token;
        std::ifstream(path_) >> place >> token;
        return !profile::is_locked(place, token, path_).value_or(file.st_mtime + longest_write_s >= time(nullptr));
    }

    fs::path path_;
    int error_ = 0;
};

/// Empty if it is no marker file of ours. `file` is filled in after the open, which makes NFS refresh its cache.
std::string token_of(const fs::path& marker_file, struct stat& file) {
    const int fd = open(marker_file.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0) return {};
    std::array<char, 256> head{};
    const bool is_read = fstat(fd, &file) == 0 && S_ISREG(file.st_mode) && read(fd, head.data(), head.size() - 1) > 0;
    close(fd);
    const std::string_view header(head.data(), is_read ? std::strcspn(head.data(), "\n") : 0);
    constexpr std::string_view label = "likwid-auto=";
    const std::size_t at = header.find(label);
    return at == std::string_view::npos ? "" : std::string(header.substr(at + label.size()));
}

bool is_taken(const fs::path& name, const Application& application) {
    if (is_in_the_way(name) || is_in_the_way(with_suffix(name, ".json"))) return true;
    struct stat file {};
    const std::string token = token_of(name, file);
    if (token.empty()) return false;
    const auto written_ns = static_cast<std::uint64_t>(file.st_mtim.tv_sec * 1'000'000'000 + file.st_mtim.tv_nsec);
    return application.must_keep(token, written_ns) || profile::is_live_checkpoint(with_suffix(name, ".json"), token);
}

}  // namespace

fs::path write_under_free_name(const fs::path& wanted, const Application& application, const profile::WriterLock& lock,
                               const std::function<void(const fs::path&)>& write) {
    // Past this number the suffix has the pid. Trying every number would make a run of n processes read n² files.
    constexpr int most_counted = 16;
    for (int number = 1;; ++number) {
        fs::path name = wanted;
        if (number > most_counted)
            name += fmt::format(".{}-{}", application.info().pid, number - most_counted);
        else if (number > 1)
            name += fmt::format(".{}", number);
        if (is_taken(name, application)) continue;
        const Claim claim(name, lock.place() + ' ' + application.token());
        if (claim.is_anothers() || is_taken(name, application)) continue;
        write(name);
        return name;
    }
}

bool was_taken_over(const fs::path& name, const Application& application) {
    struct stat file {};
    const std::string token = token_of(name, file);
    return !token.empty() && token != application.token();
}

bool is_in_the_way(const fs::path& path) {
    struct stat entry {};
    struct stat directory {};
    if (lstat(path.c_str(), &entry) != 0 || stat(path.parent_path().c_str(), &directory) != 0) return false;
    return S_ISDIR(entry.st_mode) || ((directory.st_mode & S_ISVTX) != 0 && entry.st_uid != geteuid());
}

}  // namespace likwid_auto::collector
