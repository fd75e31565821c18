#include "tests/support/command.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <fstream>
#include <sstream>
#include <system_error>
#include <thread>

namespace likwid_auto::test {
namespace fs = std::filesystem;
namespace {

std::vector<char*> pointers_to(const std::vector<std::string>& strings) {
    std::vector<char*> pointers;
    pointers.reserve(strings.size() + 1);
    for (const auto& text : strings) pointers.push_back(const_cast<char*>(text.c_str()));
    pointers.push_back(nullptr);
    return pointers;
}

}  // namespace

Scratch::Scratch() {
    std::string name = fs::temp_directory_path() / "likwid-auto-test-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) throw std::system_error(errno, std::generic_category(), name);
    path_ = name;
}

Scratch::~Scratch() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
}

std::string Scratch::write(const std::string& name, const std::string& text) const {
    const fs::path file = path_ / name;
    fs::create_directories(file.parent_path());
    std::ofstream(file, std::ios::binary) << text;
    return file;
}

std::vector<std::string> Scratch::files() const {
    std::vector<std::string> names;
    for (const auto& entry : fs::directory_iterator(path_)) names.push_back(entry.path().filename());
    std::sort(names.begin(), names.end());
    return names;
}

Command::Command(const Arguments& arguments, const Environment& environment, const fs::path& directory)
    : name_(arguments.at(0)) {
    Environment variables = environment;
    if (const char* path = std::getenv("PATH")) variables.emplace("PATH", path);
    // Other OpenMP runtimes to test with: see scripts/test-runtimes.
    if (const char* runtimes = std::getenv("TEST_RUNTIME_DIRECTORY")) variables.emplace("LD_LIBRARY_PATH", runtimes);
    std::vector<std::string> assignments;
    for (const auto& [name, value] : variables) assignments.emplace_back(name).append("=").append(value);

    // posix_spawn can change the directory and close all descriptors only in a glibc newer than the oldest that we
    // support.
    std::vector<int> inherited;
    for (const auto& entry : fs::directory_iterator("/proc/self/fd"))
        inherited.push_back(std::stoi(entry.path().filename()));
    const std::array<std::string, 3> streams{"/dev/null", streams_ / "out", streams_ / "err"};
    const auto argument_pointers = pointers_to(arguments);
    const auto variable_pointers = pointers_to(assignments);
    std::array<int, 2> failure{};  // A pipe that exec closes.
    if (pipe2(failure.data(), O_CLOEXEC) != 0 || (pid_ = fork()) < 0)
        throw std::system_error(errno, std::generic_category(), name_);
    if (pid_ == 0) {
        for (const int fd : inherited) fcntl(fd, F_SETFD, fd > 2 ? FD_CLOEXEC : 0);
        for (std::size_t fd = 0; fd < streams.size(); ++fd) {
            const int flags = fd == 0 ? O_RDONLY : O_WRONLY | O_CREAT | O_APPEND;
            dup2(open(streams[fd].c_str(), flags | O_CLOEXEC, 0600), static_cast<int>(fd));
        }
        if (chdir(directory.c_str()) == 0) execvpe(name_.c_str(), argument_pointers.data(), variable_pointers.data());
        _exit(write(failure[1], &errno, sizeof errno) < 0 ? 126 : 127);
    }
    close(failure[1]);
    int error = 0;
    const bool failed = read(failure[0], &error, sizeof error) > 0;
    close(failure[0]);
    if (!failed) return;
    waitpid(pid_, nullptr, 0);
    throw std::system_error(error, std::generic_category(), name_);
}

Command::~Command() {
    if (pid_ == 0) return;
    kill(pid_, SIGKILL);
    waitpid(pid_, nullptr, 0);
}

std::string Command::out() const { return read_file(streams_ / "out"); }

Outcome Command::wait(int limit_s) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(limit_s);
    int status = 0;
    while (waitpid(pid_, &status, WNOHANG) == 0) {
        if (std::chrono::steady_clock::now() > deadline) throw std::runtime_error(name_ + " did not end in time");
        std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
    pid_ = 0;
    return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), out(), read_file(streams_ / "err")};
}

Outcome run(const Arguments& arguments, const Environment& environment, const fs::path& directory) {
    const Scratch empty;
    return Command(arguments, environment, directory.empty() ? empty.path() : directory).wait();
}

std::string read_file(const fs::path& path) {
    std::ifstream file(path, std::ios::binary);
    if (!file) throw std::runtime_error("cannot read " + path.string());
    std::ostringstream text;
    text << file.rdbuf();
    return text.str();
}

bool installed(const std::string& program) { return run({"sh", "-c", "command -v \"$0\"", program}).status == 0; }

std::string built(const std::string& relative) { return BUILD_DIR "/" + relative; }

std::string source(const std::string& relative) { return SOURCE_DIR "/" + relative; }

}  // namespace likwid_auto::test
