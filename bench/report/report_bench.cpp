// Wall time and peak memory of likwid-auto-report, from its start to its exit, on generated profiles, and the time
// that its page takes to open.
#include <benchmark/benchmark.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <fstream>
#include <map>
#include <random>

#include "profile/profile_file.h"
#include "profile/trace_file.h"
#include "tests/support/browser.h"

namespace likwid_auto {
namespace {

namespace fs = std::filesystem;

struct Shape {
    int ranks;
    int regions;
    int threads;
    bool is_job = false;       // It has samples and MPI calls too.
    std::uint64_t events = 0;  // In the trace of each rank.

    [[nodiscard]] std::string name() const {
        return fmt::format("{}x{}x{}{}{}", ranks, regions, threads, is_job ? "+mpi" : "",
                           events == 0 ? "" : fmt::format("+{}-events", events * static_cast<std::uint64_t>(ranks)));
    }
};

/// A region with times of full precision and five events, like one from a run with the default group.
profile::Region generated_region(int number, int threads, std::mt19937_64& random) {
    std::uniform_real_distribution<double> near_one(0.8, 1.2);
    const auto count = [&](double size) { return std::round(size * near_one(random)); };
    profile::Region region;
    const std::string function = fmt::format("kernel_{}", number);
    region.site = {core::RegionKind::parallel, function + " (solver.c:42)", function, "src/solver.c", 42, "solver"};
    region.context = number + 1;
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
        samples.rows.push_back({.context = 1 + static_cast<int>(stack) % regions,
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

profile::History generated_history(double wall_s, std::mt19937_64& random) {
    profile::History history{{}, 2e9};
    const double step_s = wall_s / profile::History::most_steps;
    for (std::size_t i = 1; i <= profile::History::most_steps; ++i) {
        const double share = static_cast<double>(random() % 1000) * 1e-4;
        history.steps.push_back({static_cast<double>(i) * step_s,
                                 15 * step_s,
                                 1e9 + 1e9 * share,
                                 {.teams_s = 0.9 * step_s, .with_main = {0.1 * step_s}, .without_main = {0}},
                                 {{(0.7 + share) * step_s}},
                                 1000,
                                 share * step_s});
    }
    return history;
}

/// Launches of the regions in turn, each of about 20 us and with a barrier. A tick is a nanosecond.
void write_generated_trace(Shape shape, profile::Profile& stored, const std::string& path) {
    using core::Activity;
    using enum core::TraceKind;
    constexpr std::uint64_t launches_per_block = 100;
    profile::Trace& trace = stored.trace.emplace();
    trace.seconds_per_tick = 1e-9;
    trace.contexts.resize(static_cast<std::size_t>(shape.regions), {0, true});
    std::mt19937_64 random(shape.events);
    std::ofstream file(path, std::ios::binary);
    std::string bytes = profile::trace_header(stored.token);
    for (std::uint64_t first = 0; trace.events < shape.events; first += launches_per_block) {
        for (std::uint32_t thread = 0; std::cmp_less(thread, shape.threads); ++thread) {
            profile::TraceBlock block{thread, {thread, 0, thread != 0}, 0, {}};
            for (std::uint64_t launch = first; launch < first + launches_per_block; ++launch) {
                const std::uint64_t start = 21'000 * launch;
                const auto context = static_cast<std::uint32_t>(1 + launch % trace.contexts.size());
                const std::uint64_t delay = 200 + random() % 800;
                if (thread == 0) block.events.push_back({start, launched, Activity::closing, context});
                block.events.insert(block.events.end(),
                                    {{start + delay, joined, Activity::work, context, delay},
                                     {start + 5000 + random() % 4000, state, Activity::barrier, context},
                                     {start + 10'000, state, Activity::work, context},
                                     {start + 15'000 + random() % 4000, state, Activity::closing, context}});
                if (thread == 0) block.events.push_back({start + 20'000, closed, Activity::work, 0});
            }
            trace.events += block.events.size();
            profile::append_block(bytes, block);
        }
        file << std::exchange(bytes, {});
        stored.process.wall_s = 21e-6 * static_cast<double>(first + launches_per_block);
    }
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
    stored.concurrency = {.teams_s = 1.1 * shape.regions,
                          .with_main = {stored.process.wall_s - 1.1 * shape.regions},
                          .without_main = {0}};
    for (profile::Region& region : stored.regions) region.outermost_s = region.wall_s;
    stored.history = generated_history(stored.process.wall_s, random);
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
                profile::Profile stored = generated_profile(shape, rank);
                if (shape.events != 0)
                    write_generated_trace(shape, stored, fmt::format("{}/{}.trace", directory, rank));
                std::ofstream(fmt::format("{}/{}.json", directory, rank)) << profile::to_json(stored);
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

GeneratedRuns generated;

/// From asking Chromium for the page until it is drawn.
void open_page(benchmark::State& state, Shape shape) {
    if (!test::installed("chromium")) return state.SkipWithError("chromium is not installed");
    const test::Scratch directory;
    const std::string page = directory / "page.html";
    if (!run_report({"--html", page, generated.directory_for(shape)}))
        return state.SkipWithError("likwid-auto-report failed");
    state.counters["page_MB"] = static_cast<double>(fs::file_size(page)) / 1e6;
    test::Browser browser;
    while (state.KeepRunning()) browser.open("file://" + page);
}

void measure(benchmark::State& state, Shape shape, std::vector<std::string> arguments) {
    const bool is_diff = !arguments.empty() && arguments.front() == "--diff";
    arguments.insert(arguments.end(), is_diff ? 2 : 1, generated.directory_for(shape));
    const test::Scratch output;
    std::ranges::replace(arguments, std::string("trace.json"), output / "trace.json");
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
    for (const std::uint64_t events : {1'000'000U, 10'000'000U})
        add_benchmark("convert", {1, 100, 2, false, events}, "trace", {"--trace", "trace.json"}, 1);
    add_benchmark("convert", {1, 100, 2, false, 10'000'000}, "html", formats.at("html"), 1);
    using likwid_auto::Shape;
    for (const Shape shape : {Shape{1, 100, 8, false, 1'000'000},
                              {1, 100, 8, false, 10'000'000},
                              {256, 100, 16, true},
                              {256, 100, 16, true, 4000}}) {
        benchmark::RegisterBenchmark(("page/" + shape.name()).c_str(), likwid_auto::open_page, shape)
            ->Iterations(3)
            ->UseRealTime()
            ->Unit(benchmark::kMillisecond);
    }
    benchmark::Initialize(&argc, argv);
    benchmark::RunSpecifiedBenchmarks();
}
