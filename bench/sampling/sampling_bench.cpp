// What sampling costs, beside `perf record --call-graph dwarf` at the same rate. Variants take turns, round after
// round. sampling_bench [TEXT]: only the parts whose names contain TEXT.
#include <fmt/format.h>
#include <sys/wait.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <nlohmann/json.hpp>
#include <sstream>
#include <thread>

#include "bench/common.h"
#include "tests/support/subject.h"

namespace {

using namespace likwid_auto::bench;
using namespace likwid_auto::test;
namespace fs = std::filesystem;

struct Timed {
    double wall_s = 0;
    double printed = 0;
    double ended_at_s = 0;
};

Timed timed(const Arguments& arguments, const Environment& environment, const Scratch& directory = {}) {
    const double start_s = now_s();
    Command command(arguments, environment, directory.path());
    siginfo_t unused{};
    waitid(P_PID, static_cast<id_t>(command.pid()), &unused, WEXITED | WNOWAIT);
    const double end_s = now_s();
    const Outcome outcome = command.wait();
    if (outcome.status != 0) throw std::runtime_error(arguments[0] + " failed: " + outcome.err);
    return {end_s - start_s, std::stod(outcome.out), end_s};
}

Environment sampled_at(const std::string& rate, Environment environment) {
    if (!rate.empty()) environment["LIKWID_AUTO_SAMPLING"] = rate;
    return preloaded(environment);
}

nlohmann::json sampling_in(const Scratch& directory) {
    return nlohmann::json::parse(read_results(directory.path()).json).at("sampling");
}

void compare_slowdown() {
    constexpr int rounds = 5;
    const std::string busy = built("bench/busy");
    const std::string steps = fmt::format("{:.0f}", 1e10 / timed({busy, "work", "1e9"}, bound).wall_s);
    const Scratch first;
    timed({busy, "work", steps}, preloaded(bound), first);
    const nlohmann::json sampling = sampling_in(first);
    const std::string rate =
        fmt::format("{:.0f}", sampling.at("samples").get<double>() / sampling.at("sampled_s").get<double>());

    struct Variant {
        std::string name;
        Arguments before;
        Environment environment;
        std::vector<double> walls_s{};
        std::vector<double> gaps{};
    };
    std::vector<Variant> variants{{"bare", {}, bound},
                                  {"sampling off", {}, sampled_at("0", bound)},
                                  {"default settings", {}, preloaded(bound)},
                                  {"under the launcher", {built("bin/likwid-auto"), "--"}, bound}};
    if (installed("perf")) {
        variants.push_back({"perf record at " + rate + " Hz",
                            {"perf", "record", "-q", "--no-buildid-cache", "--no-bpf-event", "-e", "task-clock:u",
                             "--call-graph", "dwarf", "-F", rate, "--"},
                            bound});
    }
    for (std::size_t turn = 0; turn < rounds * variants.size(); ++turn) {
        Variant& variant = variants[(turn + turn / variants.size()) % variants.size()];
        Arguments command = variant.before;
        command.insert(command.end(), {busy, "work", steps});
        variant.walls_s.push_back(timed(command, variant.environment).wall_s);
        command.erase(command.end() - 2, command.end());
        command.insert(command.end(), {"gaps", "10"});
        variant.gaps.push_back(timed(command, variant.environment).printed);
    }
    fmt::print("{:<36}{:>10}{:>10}{:>18}{:>18}   target: ratio at most 1.01\n", "slowdown: 10 s on every CPU", "s",
               "ratio", "its range", "interrupted [%]");
    for (const Variant& variant : variants) {
        std::vector<double> ratios;
        for (std::size_t round = 0; round < rounds; ++round)
            ratios.push_back(variant.walls_s[round] / variants[0].walls_s[round]);
        fmt::print("{:<36}{:>10.3f}{:>10.4f}{:>10.3f} {:>7.3f}{:>18.2f}\n", variant.name, median(variant.walls_s),
                   median(ratios), std::ranges::min(ratios), std::ranges::max(ratios), 100 * median(variant.gaps));
    }
}

/// The folder in /proc of the collector that works in a directory, or an empty path.
fs::path collector_in(const Scratch& directory) {
    std::error_code ignored;
    for (const auto& process : fs::directory_iterator("/proc")) {
        if (fs::read_symlink(process.path() / "cwd", ignored) == directory.path() &&
            fs::read_symlink(process.path() / "exe", ignored).filename() == "likwid-auto-collector")
            return process.path();
    }
    return {};
}

/// With `rate`, few CPUs give as many samples as the default allows a wide team.
void watch_collector(const std::string& name, const std::string& rate) {
    constexpr auto watched = std::chrono::seconds(2);
    const Scratch directory;
    const double steps = 2e7 * std::thread::hardware_concurrency();
    Command command({built("bench/busy"), "work", fmt::format("{}", steps)},
                    sampled_at(rate, {{"OMP_NUM_THREADS", "128"}}), directory.path());
    std::this_thread::sleep_for(watched);
    const fs::path collector = collector_in(directory);
    if (collector.empty()) throw std::runtime_error("the program ended too soon");
    double cpu_ns = 0;
    for (const auto& thread : fs::directory_iterator(collector / "task"))
        cpu_ns += std::stod(read_file(thread.path() / "schedstat"));
    const std::string status = read_file(collector / "status");
    const double peak_mib = std::stod(status.substr(status.find("VmHWM:") + 6)) / 1024;
    command.wait();
    fmt::print("{:<36}{:>10.1f}{:>10.1f}\n", name,
               100 * cpu_ns / std::chrono::duration<double, std::nano>(watched).count(), peak_mib);
}

void measure_collector() {
    fmt::print("\n{:<36}{:>10}{:>10}   target: at most 10% and 200 MiB\n", "collector: first 2 s of 128 threads",
               "CPU [%]", "MiB");
    watch_collector("sampling off", "0");
    watch_collector("default settings", "");
    watch_collector("2,500 samples a second in all", std::to_string(2500 / std::thread::hardware_concurrency()));
}

void compare_exits() {
    fmt::print("\n{:<36}{:>10}{:>10}{:>18}   target: at most 100 ms more\n", "exit: 52 hot units [ms]", "off", "on",
               "with lines [%]");
    for (const std::string compression : {"none", "zlib"}) {
        for (const std::string seconds : {"0.1", "0.5", "2"}) {
            const Arguments command{built("bench/bulky_" + compression), "units", seconds};
            std::vector<double> off, on, named;
            for (int round = 0; round < 5; ++round) {
                const Scratch directory;
                const Timed plain = timed(command, sampled_at("0", bound));
                const Timed sampled = timed(command, preloaded(bound), directory);
                off.push_back(1e3 * (plain.ended_at_s - plain.printed));
                on.push_back(1e3 * (sampled.ended_at_s - sampled.printed));
                double& share = named.emplace_back();
                const nlohmann::json sampling = sampling_in(directory);
                for (const auto& spot : sampling.at("hot")) {
                    for (const auto& line : spot.at("lines")) share += 100 * line.at("share").get<double>();
                }
            }
            fmt::print("{:<36}{:>10.1f}{:>10.1f}{:>18.0f}\n", fmt::format("{} s, compression {}", seconds, compression),
                       median(off), median(on), median(named));
        }
    }
}

}  // namespace

int main(int argc, char** argv) try {
    const auto is_wanted = [&](std::string_view name) {
        return argc < 2 || name.find(argv[1]) != std::string_view::npos;
    };
    if (is_wanted("sampling: slowdown")) compare_slowdown();
    if (is_wanted("sampling: collector")) measure_collector();
    if (is_wanted("sampling: exit")) compare_exits();
} catch (const std::exception& failure) {
    fmt::print(stderr, "{}\n", failure.what());
    return 1;
}
