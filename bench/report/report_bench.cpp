// Wall time and peak memory of likwid-auto-report, from its start to its exit, on generated profiles.
#include <benchmark/benchmark.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <fstream>
#include <map>
#include <random>

#include "profile/profile_file.h"

namespace likwid_auto {
namespace {

namespace fs = std::filesystem;

struct Shape {
    int ranks;
    int regions;
    int threads;
    bool is_job = false;  // It has samples and MPI calls too.

    [[nodiscard]] std::string name() const {
        return fmt::format("{}x{}x{}{}", ranks, regions, threads, is_job ? "+mpi" : "");
    }
};

/// A region with times of full precision and five events, like one from a run with the default group.
profile::Region generated_region(int number, int threads, std::mt19937_64& random) {
    std::uniform_real_distribution<double> near_one(0.8, 1.2);
    const auto count = [&](double size) { return std::round(size * near_one(random)); };
    profile::Region region;
    const std::string function = fmt::format("kernel_{}", number);
    region.site = {core::RegionKind::parallel, function + " (solver.c:42)", function, "src/solver.c", 42, "solver"};
    region.context = number;
    region.calls = 1000;
    region.team_s[core::Category::work] = near_one(random);
    region.team_s[core::Category::imbalance] = near_one(random) / 10;
    region.wall_s = region.team_s[core::Category::work] + region.team_s[core::Category::imbalance];
    for (int thread = 0; thread < threads; ++thread) {
        region.threads.push_back(
            {thread,
             thread,
             1000,
             {{near_one(random), near_one(random) / 20, near_one(random) / 20, near_one(random) / 1000}},
             0,
             near_one(random),
             count(1e3),
             count(10),
             {{count(1e9)}, {count(1e3)}, {count(10)}, {count(3e9)}, {count(5e9)}}});
    }
    return region;
}

/// 2,000 rows over 3,000 stacks and 1,500 lines, most of which the ranks share, as in a run of some minutes.
profile::Samples generated_samples(int regions, std::mt19937_64& random) {
    constexpr std::uint32_t lines = 1500;
    constexpr std::uint32_t stacks = 3000;
    profile::Samples samples;
    for (std::uint32_t line = 0; line < lines; ++line) {
        samples.frames.push_back({fmt::format("solver::physics::function_{}", line / 10), "solver",
                                  fmt::format("/home/user/solver/src/physics/file_{}.cpp", line / 100),
                                  static_cast<int>(line + 1)});
    }
    for (std::uint32_t stack = 0; stack < stacks; ++stack) {
        const bool is_own = stack >= stacks - 300;
        samples.stacks.push_back(
            {stack / 3, static_cast<std::uint32_t>(is_own ? stack / 10 * 10 + random() % 10 : stack) % lines});
    }
    for (std::uint32_t stack = 1001; stack <= stacks; ++stack) {
        const std::uint64_t count = 1 + random() % 20;
        samples.rows.push_back({.context = static_cast<int>(stack) % regions,
                                .stack = stack,
                                .weight = {count, static_cast<double>(count) / 100}});
    }
    return samples;
}

/// 100 calling lines, of which 20 are on a channel that has kept all it can.
profile::Mpi generated_mpi(Shape shape, int rank, std::mt19937_64& random) {
    profile::Mpi mpi{.rank = rank, .size = shape.ranks, .rows = {}, .channels = {}, .open_calls = {}};
    for (std::uint32_t line = 1; line <= 100; ++line) {
        const double time_s = 0.05 + static_cast<double>(random() % 1000) * 1e-4;
        mpi.rows.push_back({{line <= 20 ? "MPI_Allreduce" : "MPI_Waitall",
                             fmt::format("solver::exchange (halo.cpp:{})", line), "/home/user/solver/src/halo.cpp",
                             static_cast<int>(line), 1000, time_s, 8000, core::Bytes::exact, 0, time_s},
                            line <= 20 ? line : 0});
        mpi.main_thread_s += time_s;
        if (line > 20) continue;
        auto& kept =
            mpi.channels
                .emplace_back(profile::MpiChannel{line, static_cast<std::uint32_t>(shape.ranks), 1000, false, {}})
                .kept;
        for (std::uint64_t call = 1; call <= core::MpiChannel::most_kept; ++call)
            kept.push_back({7 * call, 20'000 + random() % 100'000});
    }
    mpi.rows.push_back({{"MPI_Finalize", "main (solver.c:99)"}});
    return mpi;
}

profile::Profile generated_profile(Shape shape, int rank) {
    std::mt19937_64 random(static_cast<unsigned>(rank));
    profile::Profile stored;
    stored.token = std::to_string(rank);
    stored.process.rank = rank;
    stored.process.program = "solver";
    stored.process.wall_s = 1.2 * shape.regions;
    stored.process.complete = true;
    stored.machine.host = fmt::format("n{:03}", rank);
    for (int cpu = 0; cpu < shape.threads; ++cpu)
        stored.machine.cpus.push_back({cpu, cpu / 2, 2 * cpu / shape.threads});
    profile::Group& group = stored.groups.emplace_back(profile::Group{"OS", "", {}, {{"CPI", "PMC3/PMC4"}}});
    for (const char* name : {"task-clock", "page-faults", "context-switches", "cycles", "instructions"}) {
        group.events.push_back({name, fmt::format("PMC{}", group.events.size()), false, ""});
    }
    for (int region = 0; region < shape.regions; ++region)
        stored.regions.push_back(generated_region(region, shape.threads, random));
    if (!shape.is_job) return stored;
    stored.samples = generated_samples(shape.regions, random);
    stored.mpi = generated_mpi(shape, rank, random);
    stored.process.wall_s += stored.mpi->main_thread_s;
    return stored;
}

/// A directory for each shape, written at first use and removed at exit.
class GeneratedRuns {
public:
    ~GeneratedRuns() {
        std::error_code ignored;
        for (const auto& [shape, directory] : directories_) fs::remove_all(directory, ignored);
    }

    const std::string& directory_for(Shape shape) {
        if (directories_.contains(shape.name())) return directories_[shape.name()];
        std::string directory = fs::temp_directory_path() / "likwid-auto-bench-XXXXXX";
        if (mkdtemp(directory.data()) == nullptr) throw std::system_error(errno, std::generic_category(), directory);
        // Generate the files in a child, since a spawned program's peak memory starts from that of its parent.
        const pid_t writer = fork();
        if (writer == 0) {
            for (int rank = 0; rank < shape.ranks; ++rank) {
                std::ofstream(fmt::format("{}/{}.json", directory, rank))
                    << profile::to_json(generated_profile(shape, rank));
            }
            _exit(0);
        }
        if (int status = 1; waitpid(writer, &status, 0) != writer || status != 0)
            throw std::runtime_error("cannot write " + directory);
        return directories_[shape.name()] = directory;
    }

private:
    std::map<std::string, std::string> directories_;
};

/// Returns the peak resident memory in MiB, or nothing if the program failed.
std::optional<double> run_report(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), REPORT_PROGRAM);
    std::vector<char*> argv(arguments.size() + 1);
    std::ranges::transform(arguments, argv.begin(), [](std::string& argument) { return argument.data(); });
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    pid_t pid = 0;
    const int error = posix_spawn(&pid, argv[0], &actions, nullptr, argv.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    int status = 0;
    rusage usage{};
    if (error != 0 || wait4(pid, &status, 0, &usage) != pid || status != 0) return std::nullopt;
    return static_cast<double>(usage.ru_maxrss) / 1024;
}

void measure(benchmark::State& state, Shape shape, std::vector<std::string> arguments) {
    static GeneratedRuns runs;
    const bool is_diff = !arguments.empty() && arguments.front() == "--diff";
    arguments.insert(arguments.end(), is_diff ? 2 : 1, runs.directory_for(shape));
    while (state.KeepRunning()) {
        const auto peak_mib = run_report(arguments);
        if (!peak_mib) return state.SkipWithError("likwid-auto-report failed");
        state.counters["peak_MiB"] = *peak_mib;
    }
}

void add_benchmark(const char* purpose, Shape shape, const std::string& format,
                   const std::vector<std::string>& arguments, int runs) {
    const std::string name = fmt::format("{}/{}/{}", purpose, shape.name(), format);
    benchmark::RegisterBenchmark(name.c_str(), measure, shape, arguments)
        ->Iterations(runs)
        ->UseRealTime()
        ->Unit(benchmark::kMillisecond);
}

}  // namespace
}  // namespace likwid_auto

int main(int argc, char** argv) {
    using likwid_auto::add_benchmark;
    const std::map<std::string, std::vector<std::string>> formats = {{"table", {}},
                                                                     {"threads", {"--threads", "--top", "0"}},
                                                                     {"json", {"--json"}},
                                                                     {"csv", {"--csv", "--threads"}},
                                                                     {"likwid", {"--likwid"}},
                                                                     {"html", {"--html", "-"}},
                                                                     {"diff", {"--diff"}}};
    for (const auto& [format, arguments] : formats) {
        for (const int regions : {100, 1000}) add_benchmark("output", {1, regions, 128}, format, arguments, 3);
    }
    for (const char* format : {"table", "json", "html"}) {
        for (const int ranks : {102, 1024}) add_benchmark("merge", {ranks, 100, 16}, format, formats.at(format), 1);
    }
    for (const char* format : {"table", "json", "html"}) {
        for (const int ranks : {102, 1024}) add_benchmark("job", {ranks, 100, 16, true}, format, formats.at(format), 1);
    }
    add_benchmark("large-job", {10'000, 100, 16, true}, "table", {}, 1);
    benchmark::Initialize(&argc, argv);
    benchmark::RunSpecifiedBenchmarks();
}
