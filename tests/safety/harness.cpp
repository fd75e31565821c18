#include "tests/safety/harness.h"

#include <sched.h>
#include <sys/stat.h>
#include <unistd.h>

#include <chrono>
#include <thread>

namespace likwid_auto::test {
namespace fs = std::filesystem;

std::string safety_subject(const std::string& name) { return built("tests/programs/" + name); }

Environment patient(Environment environment) {
    environment.emplace("OMP_WAIT_POLICY", "passive");
    return environment;
}

Compared::Compared(const Arguments& arguments, const Environment& environment)
    : Profiled(arguments, patient(environment)) {
    const Outcome bare = run(arguments, patient(environment));
    EXPECT_EQ(outcome.status, bare.status) << outcome.err;
    EXPECT_TRUE(outcome.out == bare.out) << outcome.out.substr(0, 2000) << "\nbut without us:\n"
                                         << bare.out.substr(0, 2000);
    EXPECT_EQ(without_our_lines(outcome.err), without_our_lines(bare.err));
    await_collectors(directory);
}

Waiting::Waiting(const Arguments& arguments, const Environment& environment)
    : command(arguments, preloaded(patient(environment)), directory.path()) {
    wait_until([&] { return command.out().ends_with("ready\n"); });
}

pid_t Waiting::collector() const { return collectors_in(directory).at(0); }

void Waiting::await_checkpoint(std::uint64_t calls) const {
    wait_until([&] {
        const bool written =
            std::ranges::any_of(directory.files(), [](const std::string& name) { return name.ends_with(".txt"); });
        return written && read_results(directory.path()).calls("parallel")["work"] == calls;
    });
}

Outcome Waiting::go() {
    directory.write("go", "");
    return command.wait();
}

void wait_until(const std::function<bool()>& condition) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
    while (!condition()) {
        if (std::chrono::steady_clock::now() > deadline) throw std::runtime_error("waited in vain");
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
}

std::vector<pid_t> collectors_in(const Scratch& directory) {
    const fs::path wanted = fs::canonical(directory.path());
    std::vector<pid_t> collectors;
    std::error_code gone;
    for (const auto& process : fs::directory_iterator("/proc")) {
        if (fs::read_symlink(process.path() / "cwd", gone) == wanted &&
            fs::read_symlink(process.path() / "exe", gone).filename() == "likwid-auto-collector") {
            collectors.push_back(std::stoi(process.path().filename()));
        }
    }
    return collectors;
}

void await_collectors(const Scratch& directory) {
    wait_until([&] { return collectors_in(directory).empty(); });
}

std::string deny(long system_call, int error) {
    return "deny=" + std::to_string(system_call) + ":" + std::to_string(error);
}

std::string limit(int resource, std::uint64_t soft, std::uint64_t hard) {
    return "limit=" + std::to_string(resource) + ":" + std::to_string(soft) + ":" + std::to_string(hard);
}

Arguments operator+(Arguments first, const Arguments& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

Arguments confined(const Arguments& rules, const Arguments& command) {
    return Arguments{safety_subject("confine")} + rules + Arguments{"--"} + command;
}

Arguments as_process_one(const Arguments& command) {
    return Arguments{"unshare", "--map-root-user", "--pid", "--fork", "--kill-child", "--mount-proc"} + command;
}

bool allowed(const Arguments& command) { return run(Arguments{"env"} + command).status == 0; }

std::vector<int> usable_cpus() {
    cpu_set_t mask;
    sched_getaffinity(0, sizeof mask, &mask);
    std::vector<int> cpus;
    for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
        if (CPU_ISSET(cpu, &mask)) cpus.push_back(cpu);
    }
    return cpus;
}

MovedTree::MovedTree() {
    for (const std::string part :
         {"lib/liblikwid_auto.so", "libexec/likwid-auto-collector", "tests/programs/endings_gcc"}) {
        fs::create_directories((root.path() / part).parent_path());
        fs::copy_file(built(part), root / part);
    }
    if (fs::exists(built("share"))) fs::copy(built("share"), root / "share", fs::copy_options::recursive);
    run({"chmod", "-R", "a+rX", root.path()});
}

Outcome MovedTree::run_as_user(const Arguments& rules, const Scratch& directory, Environment environment,
                               mode_t directory_mode, uid_t user) const {
    chmod(directory.path().c_str(), directory_mode);
    environment["LD_PRELOAD"] = library;
    const Arguments as_user = geteuid() == 0 ? Arguments{"user=" + std::to_string(user)} : Arguments{};
    Outcome outcome = run(confined(as_user + rules, {root / "tests/programs/endings_gcc", "plain"}),
                          patient(environment), directory.path());
    await_collectors(directory);
    return outcome;
}

}  // namespace likwid_auto::test
