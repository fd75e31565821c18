#include "tools/run/launch/run_directory.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cstdlib>
#include <cstring>
#include <set>
#include <thread>

#include "core/base/seccomp.h"
#include "support/text.h"

namespace likwid_auto::run {

namespace fs = std::filesystem;

RunDirectory::RunDirectory() {
    // A job often inherits a TMPDIR that exists only on the node where it was submitted.
    for (const char* parent : std::initializer_list<const char*>{std::getenv("TMPDIR"), "/tmp", "."}) {
        if (parent == nullptr || *parent == '\0') continue;
        std::string name = fs::absolute(parent) / "likwid-auto-run-XXXXXX";
        if (mkdtemp(name.data()) == nullptr) continue;
        path_ = name;
        return;
    }
    throw InputError(
        fmt::format("cannot make a temporary directory: {}; set TMPDIR to a writable one", std::strerror(errno)));
}

RunDirectory::~RunDirectory() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
}

bool RunDirectory::wait_for_collectors() const {
    using namespace std::chrono_literals;
    const int directory = open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (directory < 0) return true;
    const auto any_alive = [&] {
        return core::system_call(SYS_flock, directory, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    };
    const auto any_at_work = [&] {
        struct flock lock {};
        lock.l_type = F_WRLCK;
        return fcntl(directory, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
    };
    // A collector that is still idle after 2 s serves a process that the command has left running. One that is at work
    // may be writing its last, large profile, and our end may be the end of the job.
    constexpr int idle_looks_needed = 5;
    const auto start = std::chrono::steady_clock::now();
    for (int idle_looks = 0; any_alive(); std::this_thread::sleep_for(1ms)) {
        idle_looks = any_at_work() ? 0 : idle_looks + 1;
        if (std::chrono::steady_clock::now() > start + (idle_looks >= idle_looks_needed ? 2s : 60s)) break;
    }
    const bool finished = !any_alive();
    close(directory);
    return finished;
}

std::vector<fs::path> RunDirectory::list(bool links) const {
    std::set<fs::path> profiles;
    std::error_code gone;
    for (const auto& entry : fs::directory_iterator(path_, gone)) {
        if (entry.path().extension() != ".json" || entry.is_symlink(gone) != links) continue;
        if (auto target = fs::canonical(entry.path(), gone); !gone) profiles.insert(std::move(target));
    }
    return {profiles.begin(), profiles.end()};
}

}  // namespace likwid_auto::run
