// Measures the cost of single calls, start-up and memory. Variants take turns, round after round, so that each ratio
// compares like with like. overheads [TEXT]: only the comparisons whose names contain TEXT.
#include <fmt/format.h>
#include <sys/wait.h>

#include <algorithm>
#include <chrono>
#include <functional>
#include <sstream>
#include <thread>

#include "bench/common.h"

namespace {

using namespace likwid_auto::bench;
using namespace likwid_auto::test;
using Measurement = std::function<double()>;

std::string wanted;

/// These runs are so short that the frequent checkpoints of a young run would count as the cost of each call. They have
/// their own comparison.
Environment measured(const Environment& more = {}) {
    const Environment settings{{"LIKWID_EVENTS", "OS"}, {"LIKWID_AUTO_EXACT", "1"}, {"LIKWID_AUTO_CHECKPOINT", "0"}};
    return preloaded(with(with(bound, settings), more));
}

/// Nanoseconds for one iteration of a Google Benchmark.
Measurement call_ns(const std::string& program, const std::string& benchmark, const Environment& environment,
                    double least_s = 0.05) {
    return [=] {
        const Outcome outcome = run({built("bench/" + program), "--benchmark_filter=^" + benchmark + "($|/it)",
                                     fmt::format("--benchmark_min_time={}", least_s), "--benchmark_format=json"},
                                    environment);
        constexpr std::string_view key = "\"real_time\": ";
        const auto at = outcome.out.find(key);
        if (at == std::string::npos || outcome.out.find("error_occurred") != std::string::npos) {
            throw std::runtime_error(benchmark + " failed: " + outcome.out + outcome.err);
        }
        return std::stod(outcome.out.substr(at + key.size()));
    };
}

/// Nanoseconds from the start of a process to its end.
Measurement process_ns(const std::string& scenario, const Environment& environment) {
    return [=] {
        const Scratch directory;
        const auto start = std::chrono::steady_clock::now();
        Command command({built("bench/footprint"), scenario}, with(environment, {{"OMP_WAIT_POLICY", "passive"}}),
                        directory.path());
        siginfo_t unused{};
        waitid(P_PID, static_cast<id_t>(command.pid()), &unused, WEXITED | WNOWAIT);
        const std::chrono::duration<double, std::nano> taken = std::chrono::steady_clock::now() - start;
        if (command.wait().status != 0) throw std::runtime_error("footprint failed");
        return taken.count();
    };
}

/// Sleeps before each measurement. Once the machine has had no perf event open for a second, the next perf_event_open
/// waits for an RCU grace period.
Measurement cold(const Measurement& measurement) {
    return [=] {
        std::this_thread::sleep_for(std::chrono::milliseconds(1300));
        return measurement();
    };
}

bool is_wanted(const std::string& name) { return name.find(wanted) != std::string::npos; }

/// Prints the median of each measurement. The ratio and the difference are taken in each round, and then their medians.
void compare(const std::string& name, const std::string& target, int rounds, const Measurement& first,
             const Measurement& second) {
    if (!is_wanted(name)) return;
    std::vector<double> firsts, seconds, ratios, differences;
    for (int round = 0; round < rounds; ++round) {
        if (round % 2 == 0) firsts.push_back(first());
        seconds.push_back(second());
        if (round % 2 != 0) firsts.push_back(first());
        ratios.push_back(seconds.back() / firsts.back());
        differences.push_back(seconds.back() - firsts.back());
    }
    fmt::print("{:<44}{:>12.0f}{:>12.0f}{:>8.3f}{:>12.1f}  {}\n", name, median(firsts), median(seconds), median(ratios),
               median(differences), target);
    std::fflush(stdout);
}

void compare_with_bare(const std::string& name, const std::string& target, int rounds, const std::string& program,
                       const std::string& benchmark, const Environment& settings = {}) {
    compare(name, target, rounds, call_ns(program, benchmark, with(bound, settings)),
            call_ns(program, benchmark, measured(settings)));
}

void compare_calls() {
    const Environment papi{{"PAPI_EVENTS", "perf::TASK-CLOCK,perf::PAGE-FAULTS,perf::CONTEXT-SWITCHES"}};
    const Measurement one_tag = call_ns("calls_libgomp", "marker_pair/1", measured());
    compare("marker pair: ours, PAPI's", "ratio at least 50", 11, one_tag, call_ns("papi_pair", "papi_pair", papi));
    // It runs for longer, so that the collector's naming of 10,000 regions does not count as the cost of each call.
    compare("marker pair: 1 region, 10,000", "ratio at most 2", 11, one_tag,
            call_ns("calls_libgomp", "marker_pair/10000", measured(), 0.5));
    for (const std::string runtime : {"libgomp", "libomp"}) {
        compare_with_bare("empty region, " + runtime, runtime == "libgomp" ? "ratio at most 1.4" : "ratio at most 1.5",
                          31, "calls_" + runtime, "empty_region");
        compare_with_bare("uncontended lock, " + runtime, "adds at most 100", 7, "calls_" + runtime,
                          "uncontended_lock");
        compare_with_bare("barrier, " + runtime, "adds at most 100", 21, "calls_" + runtime, "barrier");
        compare_with_bare("task and taskwait, " + runtime, "", 21, "calls_" + runtime, "awaited_task");
    }
    compare_with_bare("uncontended pthread mutex", "adds at most 5", 21, "calls_libgomp", "uncontended_mutex");
    compare_with_bare("first touch of 1 GiB", "ratio at most 1.05", 21, "calls_libgomp", "first_touch");
    compare("short thread", "adds at most 50,000", 7, call_ns("calls_libgomp", "short_thread", {}),
            call_ns("calls_libgomp", "short_thread", preloaded({{"LIKWID_EVENTS", "OS"}})));
}

/// The collector stores the events on the same two CPUs, so in a team its time counts too.
void compare_tracing() {
    const Environment traced = measured({{"LIKWID_AUTO_TRACE", "1"}, {"LIKWID_AUTO_TRACE_LIMIT", "4096"}});
    const auto per_event = [&](const std::string& name, const std::string& benchmark, double events) {
        const auto divided = [=](const Measurement& call) { return [=] { return call() / events; }; };
        compare("trace off, on, per event: " + name, "adds at most 20", 21,
                divided(call_ns("calls_libgomp", benchmark, measured(), 0.2)),
                divided(call_ns("calls_libgomp", benchmark, traced, 0.2)));
    };
    // The events are those of the first thread.
    per_event("marker pair", "marker_pair/1", 2);
    per_event("empty region", "empty_region", 4);
    per_event("barrier", "barrier", 2);
    per_event("lock", "uncontended_lock", 2);
}

/// minor-faults and major-faults can be read only with a system call, so they stand in for an rdpmc that traps.
void compare_governor() {
    if (!is_wanted("10 us regions, governor")) return;
    const double steps_per_ns =
        100'000 / call_ns("calls_libgomp", "short_region", with(bound, {{"STEPS", "100000"}}))();
    Environment costly{{"STEPS", fmt::format("{:.0f}", 10'000 * steps_per_ns)},
                       {"LIKWID_EVENTS", "minor-faults,major-faults"}};
    compare_with_bare("10 us regions, governor off", "", 5, "calls_libgomp", "short_region", costly);
    costly["LIKWID_AUTO_EXACT"] = "0";
    compare_with_bare("10 us regions, governor on", "ratio at most 1.03", 31, "calls_libgomp", "short_region", costly);
}

/// Both CPUs are busy, so all the time that the collector takes is the program's loss.
void compare_checkpoints() {
    for (const double least_s : {0.05, 1.0}) {
        const Environment steps{{"STEPS", "10000"}};
        compare(fmt::format("checkpoints off, on: timing {} s", least_s), "", 21,
                call_ns("calls_libgomp", "short_region", measured(steps), least_s),
                call_ns("calls_libgomp", "short_region", measured(with(steps, {{"LIKWID_AUTO_CHECKPOINT", "10"}})),
                        least_s));
    }
}

void compare_start_up() {
    const Environment os = preloaded({{"LIKWID_EVENTS", "OS"}});
    compare("start-up + exit, no region", "adds under 500,000", 201, process_ns("nothing", {}),
            process_ns("nothing", os));
    compare("start-up + exit, one region", "adds at most 8,000,000", 101, process_ns("once", {}),
            process_ns("once", os));
    compare("start-up + exit, pinned to N:0-1", "adds at most 8,000,000", 101, process_ns("once", {}),
            process_ns("once", with(os, {{"LIKWID_THREADS", "N:0-1"}})));
    compare("start-up + exit: OS, FLOPS_DP", "adds at most 5,000,000", 101, process_ns("once", os),
            process_ns("once", preloaded({{"LIKWID_EVENTS", "FLOPS_DP"}})));
    compare("cold start-up + exit, no region", "", 15, cold(process_ns("nothing", {})),
            cold(process_ns("nothing", os)));
    compare("cold start-up + exit, one region", "", 15, cold(process_ns("once", {})), cold(process_ns("once", os)));
    compare("cold start-up + exit: nothing, a perf event", "", 15, cold(process_ns("nothing", {})),
            cold(process_ns("event", {})));
}

void compare_memory() {
    if (!is_wanted("memory")) return;
    fmt::print("\n{:<44}{:>12}{:>20}\n", "memory", "added KiB", "added descriptors");
    const std::vector<Arguments> cases{{"regions", "2", "10"},
                                       {"regions", "2", "1000"},
                                       {"regions", "64", "10"},
                                       {"threads", "10000"},
                                       {"threads", "100000"}};
    for (Arguments arguments : cases) {
        const std::string name = arguments[0] == "threads" ? arguments[1] + " short threads"
                                                           : fmt::format("100 regions, {} threads, {} calls each",
                                                                         arguments[1], arguments[2]);
        arguments.insert(arguments.begin(), built("bench/footprint"));
        const Environment passive{{"OMP_WAIT_POLICY", "passive"}, {"LIKWID_EVENTS", "OS"}};
        long bare_kib = 0, bare_descriptors = 0, kib = 0, descriptors = 0;
        std::istringstream(run(arguments, passive).out) >> bare_kib >> bare_descriptors;
        std::istringstream(run(arguments, preloaded(passive)).out) >> kib >> descriptors;
        fmt::print("{:<44}{:>12}{:>20}\n", name, kib - bare_kib, descriptors - bare_descriptors);
    }
}

}  // namespace

int main(int argc, char** argv) try {
    wanted = argc > 1 ? argv[1] : "";
    fmt::print("{:<44}{:>12}{:>12}{:>8}{:>12}  {}\n", "ns; bare, then measured, unless named", "first", "second",
               "ratio", "difference", "target");
    compare_calls();
    compare_tracing();
    compare_governor();
    compare_checkpoints();
    compare_start_up();
    compare_memory();
} catch (const std::exception& failure) {
    fmt::print(stderr, "{}\n", failure.what());
    return 1;
}
