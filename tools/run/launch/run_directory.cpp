#include "tools/run/launch/run_directory.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <set>
#include <thread>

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

bool RunDirectory::wait_for_collectors(std::chrono::milliseconds limit) const {
    const int directory = open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (directory < 0) return true;
    const auto busy = [&] { return flock(directory, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK; };
    const auto deadline = std::chrono::steady_clock::now() + limit;
    while (busy() && std::chrono::steady_clock::now() < deadline) {
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    const bool finished = !busy();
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
