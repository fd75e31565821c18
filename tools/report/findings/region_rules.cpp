#include <set>

#include "tools/report/findings/rules.h"

namespace likwid_auto::report {
namespace {

constexpr double migration_s = 100e-6;  // No counter measures it. The finding says that it is assumed.

struct Crowding {
    std::size_t threads = 0;
    std::size_t cpus = 0;
};

/// Counts the threads of this job on this host, and the CPUs that they have between them. The CPUs that they really
/// used count only if the threads stayed there; otherwise all allowed CPUs count, since unpinned threads meet on one
/// CPU now and then.
Crowding crowding_of(const RegionView& view) {
    const Source& source = view.source();
    Crowding crowding;
    std::set<int> allowed;
    std::set<int> used;
    bool stayed = !source.process.pinned_to.empty() || view.calls() >= 10;
    for (const ProcessPart* part : view.on_host) {
        const Source& other = view.report.sources[part->process];
        crowding.threads += part->threads.size();
        for (const auto& cpu : other.machine.cpus) allowed.insert(cpu.id);
        for (const ThreadRow& row : part->threads) {
            used.insert(row.cpu);
            stayed = stayed && row.cpu >= 0 && (row.migrations == 0 || !other.process.pinned_to.empty());
        }
    }
    // With few CPUs, other load alone can keep unpinned threads together for a whole run.
    const bool placed = !source.process.pinned_to.empty() || allowed.size() > 2 * crowding.threads;
    crowding.cpus = stayed && placed ? used.size() : allowed.size();
    return crowding;
}

}  // namespace

std::optional<Finding> shared_cpu_rule(const RegionView& view) {
    const auto [threads, cpus] = crowding_of(view);
    const double wall_s = view.times().wall_s;
    if (cpus == 0 || threads <= cpus) return std::nullopt;
    if (view.source().knows_noise && !view.source().noise)
        return std::nullopt;  // They hardly ever wanted the same CPU.
    const double cpu_share = static_cast<double>(cpus) / static_cast<double>(threads);
    const double longest_cpu_s = cpu_time(view.most(cpu_time));
    if (longest_cpu_s < 0.1 * cpu_share * wall_s) return std::nullopt;  // Threads that sleep do not compete.
    const double saving_s =
        view.times().useful_s() - longest_cpu_s - view.as_wall(view.times().team_s[Category::lock]) * cpu_share;
    if (saving_s < 0.2 * wall_s) return std::nullopt;
    return finding_of("shared-cpu", saving_s,
                      fmt::format("{} threads share {}; a CPU for each", threads, counted_noun(cpus, "CPU")),
                      fmt::format("The region takes {} s, and no thread has a CPU for more than {} s of its work.",
                                  seconds_text(wall_s), seconds_text(longest_cpu_s)),
                      "Give every thread its own CPU (likwid-auto -C LIST), or lower OMP_NUM_THREADS.");
}

std::optional<Finding> migration_rule(const RegionView& view) {
    const ThreadRow& worst = view.most(&ThreadRow::migrations);
    const double saving_s = std::min(static_cast<double>(worst.migrations) * migration_s, worst.work_s() / 2);
    // Other load moves threads too, and pinning would then keep them behind it.
    if (saving_s < 0.05 * view.times().wall_s || view.source().noise) return std::nullopt;
    return finding_of(
        "migration", saving_s, "threads keep moving between CPUs; pinning",
        fmt::format("Thread {} changed CPU at least {} times in {} calls. The saving assumes {} for refilling "
                    "the caches after each move.",
                    worst.thread, worst.migrations, worst.calls, duration_text(migration_s)),
        "Pin the threads with likwid-auto -C LIST or LIKWID_THREADS.");
}

std::optional<Finding> overhead_rule(const RegionView& view) {
    const double saving_s = std::min(view.times().overhead_s, view.times().wall_s);
    if (saving_s < 0.1 * view.times().wall_s) return std::nullopt;
    std::uint64_t inner_calls = 0;
    for (const Construct& construct : view.constructs) inner_calls += construct.calls;
    // Starting the region less often would leave as many barriers, locks and tasks.
    if (inner_calls > 4 * view.times().calls) {
        return finding_of(
            "overhead", saving_s, "measuring its many short waits and tasks distorts it; leaving it out",
            fmt::format("It has {} barriers, locks and tasks, and likwid-auto adds about {} s to its {} s.",
                        inner_calls, seconds_text(saving_s), seconds_text(view.times().wall_s)),
            "A run without likwid-auto does not have this cost, and LIKWID_AUTO_EXCLUDE saves most of it.");
    }
    return finding_of(
        "overhead", saving_s, "measuring its many short calls distorts it; making fewer",
        fmt::format("likwid-auto adds about {} to each of {} calls, which take {} each.",
                    duration_text(view.times().overhead_s / view.calls()), view.times().calls,
                    duration_text(view.times().wall_s / view.calls())),
        view.region.site.kind == RegionKind::marker ? "Move the marker's Start and Stop outside the enclosing loop."
        : view.region.site.kind == RegionKind::kernel || view.region.site.labelled
            ? "Give each call of the kernel more work. A run without likwid-auto does not have this cost."
            : "Start it once, outside the enclosing loop. A run without likwid-auto does not have this cost.");
}

}  // namespace likwid_auto::report
