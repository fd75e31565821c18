// Measures the slowdown of fine-grained programs, and holds the report's estimate of it against the measurement.
// budget_bench [TEXT]: only the rows whose names contain TEXT.
#include <fmt/format.h>

#include <chrono>
#include <nlohmann/json.hpp>

#include "bench/common.h"

namespace {

using namespace likwid_auto::bench;
using namespace likwid_auto::test;

struct Case {
    std::string name;
    std::string scenario;  // Of grain.c.
    double work_ns;
    bool uses_runtime = true;
    Environment settings{};
};

const std::vector<Case> cases{{"2 us regions", "regions", 2000},
                              {"the same, excluded", "regions", 2000, true, {{"LIKWID_AUTO_EXCLUDE", "*"}}},
                              {"1 us between barriers", "barriers", 1000},
                              {"0.5 us tasks", "tasks", 500},
                              {"0.5 us tasks, each awaited", "awaited_tasks", 500},
                              {"own lock every 0.25 us", "own_lock", 250},
                              {"shared critical every 0.25 us", "shared_critical", 250},
                              {"own mutex every 0.25 us", "own_mutex", 250, false},
                              {"shared mutex every 0.25 us", "shared_mutex", 250, false},
                              {"100 us regions", "regions", 100'000}};

/// How a table's runs are made.
struct Method {
    std::string name;
    double run_s;
    int rounds;
    Environment settings;
    bool is_whole_process;  // Otherwise the program times its own loop.
};

struct Run {
    double seconds = 0;
    double stated_s = 0;  // The report's estimate of our cost.
};

Arguments command(const std::string& runtime, const std::string& scenario, double steps, double pieces) {
    return {built("bench/grain_" + runtime), scenario, fmt::format("{:.0f}", steps), fmt::format("{:.0f}", pieces)};
}

double piece_ns(const Arguments& arguments) { return std::stod(run(arguments, bound).out); }

Run run_once(const Arguments& arguments, const Environment& environment, const Method& method, bool is_measured) {
    const Scratch directory;
    const auto start = std::chrono::steady_clock::now();
    const Environment settle = method.is_whole_process ? Environment{} : Environment{{"SETTLE", "1"}};
    const Outcome outcome = run(arguments, with(with(bound, settle), environment), directory.path());
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    if (outcome.status != 0) throw std::runtime_error("grain failed: " + outcome.err);
    if (!method.is_whole_process) return {std::stod(outcome.out) * std::stod(arguments.back()) * 1e-9};
    if (!is_measured) return {taken.count()};
    return {taken.count(), nlohmann::json::parse(read_results(directory.path()).json).at("own_cost").at("total_s")};
}

void compare(const Case& one, const std::string& runtime, const Method& method, double steps_per_ns) {
    enum Variant : std::size_t { bare, measured, floor };
    const double steps = one.work_ns * steps_per_ns;
    const double pieces =
        method.run_s * 1e9 / piece_ns(command(runtime, one.scenario, steps, 5e7 / (one.work_ns + 500)));
    std::vector<Environment> variants{{}, preloaded(with(method.settings, one.settings))};
    if (runtime == "libomp") variants.push_back({{"LD_PRELOAD", built("bench/libempty_tool.so")}});

    std::vector<double> bare_s, over_bare, over_floor, added_s, stated_s;
    for (int round = 0; round < method.rounds; ++round) {
        std::vector<Run> runs(variants.size());
        for (std::size_t turn = 0; turn < variants.size(); ++turn) {
            const std::size_t variant = round % 2 == 0 ? turn : variants.size() - 1 - turn;
            runs[variant] =
                run_once(command(runtime, one.scenario, steps, pieces), variants[variant], method, variant == measured);
        }
        bare_s.push_back(runs[bare].seconds);
        over_bare.push_back(runs[measured].seconds / runs[bare].seconds);
        added_s.push_back(runs[measured].seconds - runs[bare].seconds);
        stated_s.push_back(runs[measured].stated_s);
        if (runs.size() > floor) over_floor.push_back(runs[measured].seconds / runs[floor].seconds);
    }
    std::ranges::sort(over_bare);
    fmt::print("{:<40}{:>10.0f}{:>8.3f}{:>7.2f}{:>6.2f}{:>10}", one.name + ", " + runtime,
               median(bare_s) * 1e9 / pieces, median(over_bare), over_bare[over_bare.size() / 4],
               over_bare[over_bare.size() * 3 / 4],
               over_floor.empty() ? "" : fmt::format("{:.3f}", median(over_floor)));
    if (method.is_whole_process) fmt::print("{:>10.0f}{:>10.0f}", 1e3 * median(added_s), 1e3 * median(stated_s));
    fmt::print("\n");
    std::fflush(stdout);
}

}  // namespace

int main(int argc, char** argv) try {
    const std::string wanted = argc > 1 ? argv[1] : "";
    const std::vector<Method> methods{
        {"budget, default settings, 2 s", 2, 7, {}, true},
        {"budget, hooks alone", 0.1, 25, {{"LIKWID_AUTO_SAMPLING", "0"}, {"LIKWID_AUTO_CHECKPOINT", "0"}}, false}};
    for (const Method& method : methods) {
        double steps_per_ns = 0;
        for (const Case& one : cases) {
            for (const std::string runtime : {"libgomp", "libomp"}) {
                if ((runtime == "libomp" && !one.uses_runtime) ||
                    fmt::format("{}: {}, {}", method.name, one.name, runtime).find(wanted) == std::string::npos)
                    continue;
                if (steps_per_ns == 0) {
                    steps_per_ns = 10'000 / piece_ns(command(runtime, "alone", 10'000, 50'000));
                    fmt::print("\n{:<40}{:>10}{:>8}{:>13}{:>10}{}\n", method.name, "bare [ns]", "ratio", "quartiles",
                               "to floor", method.is_whole_process ? " added, stated [ms]" : "");
                }
                compare(one, runtime, method, steps_per_ns);
            }
        }
    }
} catch (const std::exception& failure) {
    fmt::print(stderr, "{}\n", failure.what());
    return 1;
}
